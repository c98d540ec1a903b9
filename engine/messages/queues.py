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
    "not_a_queue": "{path} is not a MapTriage queue, or it is damaged. Give a file made by maptriage queue.",
    "pair_count": "--{option} names {count} file(s) for {sheets} class raster(s). Give one for each, in the same "
    "order.",
    "measure_missing": "{path} has no band named {measure}. Run segment with that measure, or rank by another.",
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
}
