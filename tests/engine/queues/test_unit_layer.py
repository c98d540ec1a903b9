"""A user's own polygons as the review units."""

import geopandas
import maps
import numpy as np
import pytest
import shapely
from samples import Recorder, refused


@pytest.mark.parametrize(("name", "crs"), [("parcels.gpkg", 4326), ("new!;parcels.shp", 3857), ("p.geojson", 2154)])
def test_a_users_polygons_keep_their_ids(name, crs, tmp_path):
    bow_tie = shapely.Polygon([maps.TRANSFORM * xy for xy in ((0, 40), (20, 60), (20, 40), (0, 60))])
    shapes = [maps.box(0, 0, 30, 20), None, maps.box(20, 0, 200, 20), maps.box(500, 0, 600, 9), bow_tie]
    folder = tmp_path / "layers"
    folder.mkdir()
    geopandas.GeoDataFrame(geometry=shapes, crs=2154).to_crs(crs).to_file(folder / f"a.{name.split('.')[1]}")
    for path in list(folder.iterdir()):
        path.rename(path.with_stem(name.split(".")[0]))
    feedback = Recorder()
    codes = maps.noisy(holes=0)
    units = maps.table(maps.build(tmp_path, codes, units=folder / name, feedback=feedback)).sort_values("feature_id")
    first = 1 if name.endswith("gpkg") else 0
    assert units["feature_id"].tolist() == [first, first + 2, first + 4]
    assert units["pixels"].tolist() == pytest.approx([600, 1000, 200], abs=20)
    assert units["pixels"].tolist()[:2] == [600, 1000]
    assert units["class"].iloc[0] == np.bincount(codes[:20, :30].ravel()).argmax()
    assert feedback.warnings == ["units_partial"]
    assert maps.table(tmp_path / "queue.gpkg", "audit")["unit_id"].isna().any()


def test_missing_unusable_and_ambiguous_layers_are_refused(tmp_path):
    path, codes = tmp_path / "layers.gpkg", maps.noisy()
    with refused("missing_file"):
        maps.build(tmp_path, codes, units=path)
    geopandas.GeoSeries([shapely.Point(0, 0)], crs=2154).to_file(path, layer="wells")
    with refused("not_polygons"):
        maps.build(tmp_path, codes, units=path)
    geopandas.GeoSeries([shapely.box(0, 0, 9, 9)], crs=2154).to_file(path, layer="far")
    with refused("units_elsewhere"):
        maps.build(tmp_path, codes, units=path)
    geopandas.GeoSeries([maps.box(0, 0, 80, 60)], crs=2154).to_file(path, layer="near")
    with refused("which_layer", "far, near"):
        maps.build(tmp_path, codes, units=path)
    assert len(maps.table(maps.build(tmp_path, codes, units=f"{path}|layername=near"))) == 1
