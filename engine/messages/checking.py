"""Messages about ``check``."""

MESSAGES = {
    "check_needs_photo": "No photo was given to check the map against. Name one or more with --image.",
    "check_needs_classes": "{path} holds probabilities, and not a map of classes. Give a class raster or a polygon "
    "layer, or rank these probabilities with the command queue.",
    "check_legend_map_unused": "{path} pairs the map's classes with a model's, and no model was given. Add --model.",
    "check_one_class": "{path} has only the class {name} on the photos, so nothing shows what another class looks "
    "like. Add --model, or --gaps class if the ground without a class is something else.",
    "check_no_objects": "{path} has no object of {pixels} pixels or more on the photos. Lower --min-change, or give a "
    "finer photo.",
    "model_lacks_classes": "{other} has no class for these of {path}: {names}. They are checked without its opinion. "
    "Pair them with --legend-map.",
    "photo_unplaced": "{path} and {other} cannot be matched by place, as one has no georeferencing. Give one photo of "
    "the same size for each map, in the same order.",
    "photo_unused": "{path} shows no part of the map, and is not used.",
    "sheet_without_photo": "No photo shows {path}, so it has no suspected changes. The audit still covers it.",
    "one_photo_shown": "The photos under {path} differ in their CRS or their bands. All are checked, but the dock "
    "shows only {other}. Add the others to the QGIS project to see them.",
    "partly_checked": "The photos have no data for {share} of {path}, so no changes are suspected there. The audit "
    "still covers it.",
    "features_unchecked": "{count} of the {total} features of {path} lie outside the photos. They are neither checked "
    "nor audited.",
    "features_blank": "{count} of the {total} features of {path} have no class or no area. They are not checked.",
    "gaps_assumed": "The polygons of {path} do not cover the ground, so the ground between them is checked and audited "
    "as the class {name}. If it was simply not mapped, use --gaps unmapped.",
    "class_unclear": "The photo does not tell these classes apart: {names}. No change from one to the other is "
    "suspected, so check them from another source. The audit still covers them.",
    "class_unrecognised": "The class {name} has no look of its own in the photo, so no change from it or to it is "
    "suspected. Check it from another source. The audit still covers it.",
    "class_too_rare": "The map has too few objects of these classes to learn what they look like: {names}. Look at "
    "those objects yourself, or add --model.",
    "map_shifted": "{path} lies about {pixels} pixels off the photo. It would fit if it were moved by {east} {unit} to "
    "the east and {north} {unit} to the north. The check allowed for that, and its outlines fit the map. Check the "
    "georeferencing of both.",
    "no_suspected_change": "No change is suspected in {path}. The queue holds the objects that the photo confirms "
    "least, and the audit measures the map's accuracy.",
}
