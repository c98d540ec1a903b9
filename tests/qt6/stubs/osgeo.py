"""As much of GDAL's bindings as reading a plain GeoTIFF takes, over rasterio."""

from types import SimpleNamespace

import rasterio
from affine import Affine
from inert import Inert
from rasterio.windows import Window


class _Band(Inert):
    def __init__(self, path, number, dataset):
        self._path, self._number, self.DataType = path, number, dataset.dtypes[number - 1]

    def GetBand(self):
        return self._number

    def ReadRaster(self, left, top, width, height, columns, rows, kind):
        with rasterio.open(self._path) as dataset:
            window = Window(left, top, width, height)
            return dataset.read(self._number, window=window, out_shape=(rows, columns)).astype(kind).tobytes()


class _Raster(Inert):
    def __init__(self, path):
        with rasterio.open(path) as dataset:
            (self.RasterYSize, self.RasterXSize), self.RasterCount = dataset.shape, dataset.count
            self._bands, self._tags = [_Band(path, number, dataset) for number in dataset.indexes], dataset.tags()

    def GetRasterBand(self, number):
        return self._bands[number - 1]

    def GetMetadata(self):
        return self._tags


gdal = SimpleNamespace(
    Open=_Raster,
    InvGeoTransform=lambda transform: (~Affine.from_gdal(*transform)).to_gdal(),
    GDT_Byte="uint8",
    GDT_Float32="float32",
    GCI_AlphaBand=6,
    GMF_PER_DATASET=2,
)
ogr = osr = Inert()
