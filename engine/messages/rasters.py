"""Messages about photos and class rasters."""

MESSAGES = {
    "not_a_raster": "{path} is not a raster that can be opened, or its header is damaged. Give a GeoTIFF, PNG, "
    "JPEG or VRT.",
    "damaged_raster": "{path} is cut short or damaged ({cause}). Copy or export it again.",
    "raster_too_large": "{path} is {width} × {height} pixels. The limits are {side} pixels a side and "
    "{gigapixels} gigapixels. Cut it into sheets.",
    "too_few_bands": "{path} has {count} band(s) besides any alpha, and the model needs {needed}. Give a colour "
    "photo, or name the bands to use, as in --bands {example}.",
    "band_missing": "{path} has {count} band(s), so there is no band {band}. Correct --bands.",
    "band_count": "--bands names {count} band(s), and the model needs {needed}. Correct --bands.",
    "bands_assumed": "{path} does not name the model's colours, so bands {bands} were used. Set --bands if that is "
    "wrong.",
    "negative_values": "{share} of the values of {path} are negative, and count as black. Rescale it to start at 0.",
    "not_rectified": "{path} is placed by RPCs alone, so the results have no georeferencing. Warp it first, or map its "
    "layer in QGIS.",
    "bad_placing": "The georeferencing of {path} gives its pixels no area. Correct its world file or control points.",
    "alpha_is_picture": "Band {band} of {path} is tagged as alpha but looks like infrared, so it masks nothing. Set "
    "--alpha to say which it is.",
    "result_as_photo": "{path} is a result of MapTriage. Give the photo.",
    "several_rasters": "{path} holds {count} rasters. Export the one that you mean, or choose its layer in QGIS.",
    "bad_extent": "--extent cannot be {value}. Give xmin,ymin,xmax,ymax, in this order.",
    "outside_area": "{path} covers {bounds} (xmin,ymin,xmax,ymax), and none of that is in --extent or --mask. Check "
    "their order and CRS.",
    "mask_too_large": "{path} has more than {limit} polygons. Dissolve them.",
    "resampled": "{path} has pixels of {found} m, and was resampled to the model's {model} m. Set --resolution to "
    "native to keep its grid.",
    "too_coarse": "{path} has pixels of {found} m, far too coarse for a model of {model} m. Give a finer photo, or set "
    "--resolution.",
    "no_pixel_size": "{path} has no CRS, so its pixel size is unknown. Assign one, or set --resolution to native.",
    "pixel_size_unknown": "{path} has no CRS, so its pixels are taken to be of the model's {model} m.",
    "pixel_size_differs": "{path} has pixels of {found} m, and the model was made for {model} m. It is scored as it "
    "is, while segment would resample it.",
    "pixel_type": "{path} holds {dtype} values, which are no brightness. Give a photo with real numbers.",
    "mixed_types": "The bands of {path} have different data types. Convert them to one, or choose others with --bands.",
    "scaled": "{path} holds {dtype} values, and {value} is taken as full brightness. Set --max-value if that is wrong.",
    "no_valid_pixels": "{path} has no valid pixel. Check its nodata value, alpha band and mask, and --nodata.",
    "collar_left_out": "About {share} of {path} is a black or white collar that no mask marks, and is left out. If it "
    "is part of the picture, give --collar keep.",
    "collar_kept": "A large area at the edge of {path} has the one value {value}, and is taken as part of the picture. "
    "If it means no data, give --nodata {value}.",
    "collars_left_out": "{count} photo(s), such as {path}, have a black or white collar that no mask marks. Its labels "
    "are left out. If it is part of the picture, give --collar keep.",
    "no_crs": "{path} has no CRS, so the results have none, and areas are counted in pixels. Assign one, or put a .prj "
    "file beside its world file.",
    "unusable_prj": "{path} has no CRS, so areas are counted in pixels. {prj} is not used, because it is not WKT, does "
    "not fit the coordinates, or has no world file with it. Correct it, or assign a CRS.",
    "same_stem": "{first} and {second} have the same name, so their results would be confused. Rename one.",
    "grid_mismatch": "{path} is not on the pixel grid of {other}. Give rasters of the same size and position.",
    "not_classes": "{path} is not a class raster: it must hold class codes, or the legend's colours. Give the "
    "…_classes.tif or a label raster.",
    "unknown_code": "{path} has the value {value}, which is not in the legend. Add it to the legend or, if it means "
    "no data, give --nodata {value}.",
    "unknown_color": "{path} has the colour {value}, which no class of the legend has. Paint it in the legend's "
    "colours only or, if it means no data, give --nodata '{value}'.",
    "bad_tags": "{path} has damaged MapTriage tags. Run segment again.",
}
