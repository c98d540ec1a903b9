"""Messages about reviews and what is delivered from them."""

MESSAGES = {
    "reviewer_name": "'{value}' cannot be a reviewer's name. Give 1 to {limit} printable characters.",
    "unknown_unit": "{path} has no unit {value}. Give a unit_id of its layer queue.",
    "unknown_point": "{path} has no audit point {value}. Give a point_id of its layer audit.",
    "unknown_verdict": "'{value}' is not a verdict. Choose from: {choices}.",
    "bad_seconds": "A decision cannot take {value} seconds. Give 0 or more.",
    "note_too_long": "A note has at most {limit} characters. Shorten it.",
    "no_object": "The units of {path} are not the map's objects. Draw the object, or get its shape from object_at.",
    "no_map_feature": "The unit {value} of {path} is no part of a polygon map's feature, so it has no attributes. "
    "Build the queue on the polygons, with --unit polygon.",
    "feature_gone": "{path} has no feature {value} any more. Put back the map that the queue was built on.",
    "attributes_need_engine": "This Python cannot read the map's attributes. Edit them in the dock, or use the Python "
    "in which maptriage is installed.",
    "unknown_map_field": "The map has no field '{value}'. Choose from: {choices}.",
    "field_not_editable": "The field {field} holds the class, or a type that cannot be edited here. To change a "
    "feature's class, relabel it.",
    "field_required": "The field {field} may not be empty. Give it a value.",
    "field_needs_integer": "'{value}' does not fit the field {field}. Give a whole number.",
    "field_needs_real": "'{value}' does not fit the field {field}. Give a number, with a point for decimals.",
    "field_needs_boolean": "'{value}' does not fit the field {field}. Give true or false.",
    "field_needs_text": "'{value}' does not fit the field {field}. Give plain text.",
    "field_needs_moment": "'{value}' does not fit the field {field}. Write it like {example}.",
    "field_too_long": "The field {field} holds at most {limit} characters. Shorten the text.",
    "field_out_of_range": "{value} does not fit the field {field}. Give a number between {low} and {high}.",
    "field_not_listed": "'{value}' is not a value of the field {field}. Choose from: {choices}.",
    "nothing_there": "The map of {path} has no class at {x}, {y}. Give a point on it, in the queue's CRS.",
    "which_sheet": "The sheets of {path} have no georeferencing, so coordinates do not tell them apart. Name the unit.",
    "not_saved": "The decision was not saved in {path} ({cause}). Earlier ones are safe. Check the folder's place, "
    "permissions and free space, then decide again.",
    "bad_journal": "{path} cannot be read as a journal ({cause}). Restore it from a backup, or run queue again "
    "with --carry and this queue's path, which takes over what can be read. An empty file may be deleted if its "
    "reviewer never saved a decision.",
    "foreign_journal": "{path} holds decisions on another queue. Put that queue back, or move the journal beside it, "
    "together with its -journal file if it has one. If that queue is lost, run the command that built it again.",
    "foreign_raster": "{path} is not a class raster that {queue} was built on, or it has been changed since. Name the "
    "original with --classes.",
    "raster_moved": "{path}, which {queue} was built on, is not there. Move it back, or name it with --classes.",
    "conflicts": "Reviewers disagree in {count} place(s). The later correction applies. The report lists them.",
    "stray_corrections": "{count} correction(s) lie on no sheet of {path}, and change nothing. Check their CRS.",
    "step_in_batch": "Undo, redo, revoke, restore and exclusive work on saved decisions. Call them outside the batch.",
    "paired_in_order": "The labels match the sheets neither by place nor by name, so they were paired in order: "
    "{pairs}.",
    "reference_only": "The reference classes {names} in {path} are no mapped class or stratum, so their points count "
    "as errors. Check the spelling, and leave the reference empty where unsure.",
    "no_photo": "The photo of {path} is unknown or missing, and a dataset needs it. Name it with --image.",
    "nothing_to_export": "No unit of {path} is correct or corrected yet, so there is no dataset. Review some first.",
    "no_validation_chips": "The reviewed units fit in one chip, so the dataset has no validation part. Review more.",
    "reference_count": "--reference names {count} file(s) for {sheets} class raster(s). Give one for each.",
    "no_reference_labels": "{path} has no labelled pixel on the map. Check its nodata value.",
    "table_number": "{path}, line {line}: '{value}' is not a count. Write a plain number, 0 or more.",
    "table_ambiguous": "{path}, line {line}: '{value}' could have decimals or thousands. Write it without separators.",
    "table_blank": "{path}, line {line}: {column} is empty. Fill it in.",
    "stratum_twice": "{path}, line {line}: the stratum '{value}' is listed twice. Remove one.",
    "stratum_unknown": "{path}, line {line}: the stratum '{value}' is not in {other}. Add it, or correct its spelling.",
    "stratum_overfull": "{path} has more points in '{value}' than the stratum has pixels. Give its size in pixels.",
    "strata_unsampled": "The strata {names} have no sure answer. The intervals of overall accuracy and area allow for "
    "anything there, and the classes' accuracies leave them out.",
    "empty_sample": "{path} has no point with a reference class. Add the answers.",
    "sample_too_large": "{path} has more than {points} points or {classes} classes. Check that it is the right file.",
    "bad_shape": "The shape is not a polygon or multipolygon in WKB. Draw an area, with straight edges.",
    "similar_needs_photo": "The queue names no photo for {path}, and Fix similar needs it. Build the queue with "
    "--image.",
    "view_too_large": "The view is too large to see what would change. Zoom in.",
    "remap_foreign_map": "{path} was not made from a photo by a MapTriage model, so there is no model to build on. Run "
    "teach with this queue as the samples instead.",
    "remap_model_missing": "The model that made the map of {path} is neither the starter nor in a folder nearby. "
    "Locate it.",
    "has_decisions": "{path} is never replaced, because the review decisions in {journal} depend on it. Choose "
    "another output, or name the queue with --carry to take its decisions over.",
}
