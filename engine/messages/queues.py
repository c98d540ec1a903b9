"""Messages about building queues."""

MESSAGES = {
    "no_legend": "{path} carries no legend. Give one with --legend.",
    "legend_mismatch": "{path} has another legend than {other}. Build a queue for each.",
    "no_uncertainty": "No uncertainty raster was found for {path}. Name it with --uncertainty, or rank with "
    "--policy boundary.",
    "foreign_uncertainty": "{path} belongs to none of the class rasters: it comes from another run. Give the "
    "uncertainty raster that was written with the classes.",
    "not_uncertainty": "{path} is not an uncertainty raster. Give the …_uncertainty.tif.",
    "risk_range": "{path} has risk values outside 0 to 1. Scale them to probabilities.",
    "not_a_queue": "{path} is not a MapTriage queue, or it is damaged. Give a file made by maptriage queue. If it is "
    "damaged, run the command that built it again; its decisions are kept.",
    "pair_count": "--{option} names {count} file(s) for {sheets} class raster(s). Give one for each, in the same "
    "order.",
    "measure_missing": "{path} has no band named {measure}. Run segment with that measure, or rank by another. "
    "Give another tool's confidence with --confidence.",
    "measure_gaps": "{path} has no {measure} value for some mapped pixels. Give the uncertainty raster that covers "
    "the class raster.",
    "mixed_georeferencing": "{path} and {other} cannot share a queue, because only one has a known place on the "
    "ground. Assign the missing CRS, or build a queue for each.",
    "crs_unreachable": "{path} cannot be placed in the CRS of {other}. Check both CRSs, or build a queue for each.",
    "too_many_units": "The queue would have {count} units, and the limit is {limit}. Raise --tile-size or "
    "--min-size, or build several queues.",
    "too_many_objects": "{path} has more than {limit} separate patches. Cut it into sheets, or smooth it.",
    "too_many_features": "{path} has more than {limit} features on the map. Build several queues.",
    "not_polygons": "{path} is not a vector file with polygons, or it is damaged. Give a GeoPackage, shapefile or "
    "GeoJSON.",
    "which_layer": "{path} has the polygon layers {layers}. Name one, as in '{path}|layername={example}'.",
    "crs_assumed": "{path} has no CRS, so it is taken to have the map's.",
    "units_elsewhere": "No polygon of {path} lies on the map {other}. Check the CRS of both.",
    "units_partial": "{pixels} of the {mapped} mapped pixels lie in none of your polygons, and are not in the queue. "
    "The audit still covers them.",
    "unknown_class": "'{value}' is not a class of the legend. Choose from: {names}.",
    "class_weight": "--class-weights cannot have '{value}'. Write a class and a weight of 0 or more, with a point for "
    "decimals, like Building=2.5.",
    "no_background_to_audit": "{path} has no background class, or none of it is mapped. Leave --audit-scope out.",
    "audit_too_small": "An audit of {count} points is too small to cover every class. Raise --audit to {needed} or "
    "more.",
    "ranked_by_boundary": "{path} has no uncertainty, so it is ranked by class boundaries. For a model's opinion on "
    "it, give --probability-raster.",
    "legend_assumed": "{path} names no classes, so they are taken to be: {classes}. Give --legend if that is wrong, "
    "and --nodata if one of them, such as 0 or black, means no data.",
    "too_many_classes": "{path} has more than {limit} different values, so it is no class map. Give class codes, "
    "choose a raster's band with --class-band, or name a polygon map's field with --class-field.",
    "no_class_code": "{path} has the value {value}, and class codes are whole numbers from 0 to {limit}. If it "
    "means no data, give --nodata {value}. Give probabilities with --probability-raster.",
    "which_class_field": "{path} has the fields: {fields}. Name the one with the class in --class-field.",
    "empty_map": "{path} has no polygon with a class. Check the layer and --class-field.",
    "mixed_maps": "{path} is a raster and {other} has polygons, and a queue takes one kind of map. Build a queue for "
    "each, or give the polygons with --units.",
    "features_left_out": "{count} of the {total} features of {path} are not in the queue: they have no class, lie "
    "outside the rasters or under another feature, or hold no pixel's centre.",
    "not_a_probability_raster": "{path} does not hold probabilities. Give a raster with a band for each class, as "
    "segment --probabilities writes it.",
    "scale_assumed": "{path} has one band, in which {value} is taken as certainty. Scale it to run from 0 to 1 if "
    "that is wrong.",
    "measure_underived": "{path} holds probabilities, which give no {measure}. Set --measure to msp or entropy, or "
    "leave --policy out.",
    "uncertainty_unused": "{path} cannot be used with a polygon map, probabilities or confidence. Leave "
    "--uncertainty out.",
    "map_elsewhere": "{path} and {other} have no mapped place in common. Check the CRS and the nodata of both.",
    "probabilities_unplaced": "{path} and {other} cannot be matched by place, as one has no georeferencing. Give one "
    "--probability-raster for each class raster, in the same order.",
    "probabilities_unused": "{path} lies on none of the maps, and is not used.",
    "partly_judged": "{share} of {path} has no probabilities or confidence. No errors are expected there, so it comes "
    "last in the queue. The audit still covers it.",
    "mostly_disputed": "{other} disagrees with {share} of {path}. Check that their classes are paired rightly, and "
    "that the model suits this place.",
    "legends_unpaired": "{path} has the classes {names}, and {other} has {others}. Pair them with --legend-map, a CSV "
    "with the columns map and model.",
    "classes_assumed": "The classes of {path} are paired with those of {other} as: {pairs}. Give --legend-map if that "
    "is wrong.",
    "classes_unpaired": "{other} has no class for these of {path}: {names}. No errors are expected in them, so they "
    "come last in the queue. Pair them with --legend-map.",
    "legend_map_unused": "{path} pairs the map's classes with a model's, and no probabilities were given. Add "
    "--probability-raster.",
    "legend_map_empty": "{path} pairs no classes. Add a row for each class of the map, with the model's class.",
    "legend_map_class": "{path}, line {line}: '{value}' is no class. In that column, choose from: {names}.",
    "legend_map_band": "{path}, line {line}: '{value}' could count the bands from 0 or from 1. Write the band's name, "
    "such as {example}.",
    "codes_ambiguous": "The codes of {path} could count the {count} probability bands from 0 or from 1. Give --legend "
    "with a row for each band, or --legend-map.",
    "features_split": "{count} features of {path} were split. The new pieces have new feature ids and the same "
    "attributes, so an id field of your own now has repeats.",
    "map_moved": "{path}, the polygon map that {queue} was built on, is not there. Move it back, or name it with "
    "--classes.",
    "map_changed": "The outlines or classes of {path} are not those that {queue} was built on. Name the original with "
    "--classes, or write only rasters with --no-polygons.",
    "copy_not_generalised": "The corrected copy of {path} keeps its outlines, so --simplify is not used.",
    "bad_nodata": "--nodata cannot be '{value}'. Give numbers such as 0 or -9999, nan, black, white or #rrggbb.",
    "fill_assumed": "{path} has the value {value}, which is no class, so those places are left out. Add it to the "
    "legend if it is a class, or give --nodata {value} to confirm.",
    "nodata_is_class": "{path} has the nodata value {value}, which is read as the class {name}. If those pixels have "
    "no data, give --nodata {value}.",
    "palette_ignored": "The palette of {path} gives its values other colours than the legend does. The values are read "
    "as the legend's codes. To have the colours read, save it as an RGB picture.",
    "read_by_palette": "The values of {path} are not the legend's codes, so its classes are read from the colours of "
    "its palette. If that is wrong, add its values to the legend as aliases, or name its fill with --nodata.",
    "aliases_recoded": "{path} has aliases in place of the legend's codes, so the corrected map will have the codes: "
    "{pairs}.",
    "which_band": "{path} has the bands: {bands}. Name the one with the classes in --class-band, or give probabilities "
    "with --probability-raster.",
    "class_band_missing": "{path} has {count} band(s), so there is no band {band}. Correct the band's number.",
    "class_band_assumed": "Band {band} of {path} is taken to hold the classes. Set --class-band if that is wrong.",
    "picture_assumed": "The three bands of {path} are taken as a picture with a colour for each class. If each band is "
    "a map, name one with --class-band.",
    "class_band_unused": "{path} is not a class raster, so it has no class band. Leave --class-band out.",
    "classes_or_probabilities": "{path} could hold classes or probabilities. Give --class-band 1 for classes, or give "
    "it with --probability-raster, or with --confidence beside its map.",
    "taken_for_probabilities": "{path} has many finely graded values, so it is read as the probability of one class. "
    "If it holds classes, give --class-band 1.",
    "looks_like_classes": "{path} has only {count} different whole values, so it looks like a class map. Give it as "
    "the map. If it does hold probabilities or confidence, scale it to run from 0 to 1.",
    "looks_like_confidence": "{path} has one band that looks like the confidence in the mapped class. Give it with "
    "--confidence. If it is the probability of one class, name its band after that class.",
    "sums_rescaled": "The bands of {path} sum to anything from {least} to {most}, so each pixel is divided by its sum. "
    "Check that no class is missing and that every band holds probabilities.",
    "confidence_unused": "{path} is the confidence of a map, and needs that map and no probabilities. Give the map, "
    "and either --confidence or --probability-raster.",
    "which_confidence_band": "{path} has the bands: {bands}. Name the one with the confidence, as in "
    "--confidence '{path}|band=2'.",
    "not_confidence": "{path} holds classes or a result of MapTriage, and no confidence. Give the classifier's "
    "confidence raster, or MapTriage's own with --uncertainty.",
    "confidence_assumed": "Band {band} of {path} is taken as the confidence in the mapped class. Give --confidence if "
    "that is wrong.",
    "confidence_scale": "In the confidence raster {path}, {value} is taken as certainty. Scale it to run from 0 to 1 "
    "if that is wrong.",
    "confidence_range": "{path} has the value {value}, which is no confidence. If it means no data, give --nodata "
    "{value}. Otherwise scale the raster to run from 0 to 1.",
    "raster_redefined": "The {property} of {path} has changed since {queue} was built. Restore it, name the original "
    "with --classes, or build a new queue with --carry.",
    "type_widened": "The code {value} does not fit the original's pixel type {old}, so {path} is written as {new}.",
    "code_is_nodata": "Some pixels of {path} were given the code {value}, which also means no data there. Give that "
    "class another code, or remove the nodata value before you use the map.",
}
