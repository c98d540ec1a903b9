"""Every error and warning, by code. Each names the file, the cause and the remedy. Codes are stable."""

MESSAGES = {
    # Options and files
    "option_choice": "--{option} cannot be '{value}'. Choose from: {choices}.",
    "option_range": "--{option} cannot be {value}. Give a value from {low} to {high}.",
    "option_number": "--{option} cannot be '{value}'. Give a number, with a point for decimals.",
    "option_integer": "--{option} cannot be '{value}'. Give a whole number.",
    "option_flag": "--{option} cannot be '{value}'. Give true or false.",
    "option_multiple": "--{option} cannot be {value}. Give a multiple of {step}.",
    "overlap_too_large": "--overlap {overlap} is more than half of --window {window}. Lower it.",
    "usage": "{cause} See maptriage --help.",
    "no_inputs": "No input was given. Name at least one raster.",
    "missing_file": "{path} does not exist. Check the path.",
    "unreadable_file": "{path} cannot be read ({cause}). Check the path and its permissions.",
    "unwritable": "{path} cannot be written ({cause}). Choose a folder that you may write to and that has room.",
    "no_room": "{path} would take about {size} GB, and its disk has {free} GB free. Make room, choose another disk, or "
    "lower what is written with --extent or --measures.",
    "name_encoding": "The name of {path} is not valid UTF-8. Rename it.",
    "output_exists": "{path} exists and was made from other input or settings. Choose another place, or replace "
    "it with --overwrite.",
    "output_is_input": "{path} is also an input, and inputs are never changed. Choose another output.",
    "output_twice": "{path} is named for two outputs. Give each its own file.",
    "output_suffix": "{path} must end in {suffix}, the format that MapTriage writes. Rename the output.",
    "newer_format": "{path} has format version {found}, and this MapTriage reads up to {known}. Update MapTriage.",
    # Tables and legends
    "not_utf8": "{path} is not UTF-8 text. Save it with UTF-8 encoding (in a spreadsheet: 'CSV UTF-8').",
    "file_too_large": "{path} is larger than the limit of {limit} MB for this kind of file. Check that it is the "
    "right one.",
    "table_columns": "{path} has no header row with the columns {columns}. Add one.",
    "table_column_twice": "{path} has the column '{column}' twice. Remove one.",
    "table_row": "{path}, line {line}: there are more values than columns. Put quotes around any value that "
    "contains the separator.",
    "table_quote": "{path} has a quotation mark that is never closed. Close or remove it.",
    "legend_code": "{path}, line {line}: '{value}' is not a class code. Use whole numbers from 0 to 65534.",
    "legend_name": "{path}, line {line}: the class needs a name of one line, without control characters.",
    "legend_color": "{path}, line {line}: '{value}' is not a colour. Write it like #1a9641.",
    "legend_flag": "{path}, line {line}: background is '{value}'. Write yes or no.",
    "legend_twice": "{path} lists '{value}' twice. Each code, alias and name belongs to one class.",
    "legend_size": "{path} has {count} classes. A legend needs 2 to {limit}.",
    "legend_backgrounds": "{path} marks several classes as background. Mark one at most.",
    # Rasters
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
    "no_valid_pixels": "{path} has no valid pixel. Check its nodata value, alpha band and mask.",
    "same_stem": "{first} and {second} have the same name, so their results would be confused. Rename one.",
    "grid_mismatch": "{path} is not on the pixel grid of {other}. Give rasters of the same size and position.",
    "not_classes": "{path} is not a class raster: it must hold class codes, or the legend's colours. Give the "
    "…_classes.tif or a label raster.",
    "unknown_code": "{path} has the value {value}, which is not in the legend. Add it as a class or an alias, or "
    "make it nodata.",
    "unknown_color": "{path} has the colour {value}, which no class of the legend has. Give a raster of class codes, "
    "or paint it in the legend's colours only.",
    "bad_tags": "{path} has damaged MapTriage tags. Run segment again.",
    # Models and devices
    "not_a_model": "{path} is not a model folder: it lacks {file}. Give a folder made by maptriage train.",
    "bad_card": "{path} is not a valid model card ({cause}). Restore it, or train the model again.",
    "bad_weights": "{path} is damaged or does not fit its card ({cause}). Copy the whole model folder again.",
    "bad_architecture": "{architecture} cannot be built on '{backbone}' ({cause}). Check the backbone, the encoder "
    "depth and the decoder channels.",
    "backbone_download": "The pretrained weights of '{backbone}' could not be fetched ({cause}). Check the "
    "connection, choose another --backbone, or train with --no-pretrained.",
    "uncalibrated": "The model {path} is not calibrated, so risk and expected errors may be too high or too low. "
    "Run maptriage calibrate.",
    "no_cuda": "CUDA was asked for, but torch finds no usable card. Use --device cpu, or install a CUDA build of "
    "torch and a driver.",
    "cuda_fault": "CUDA was asked for, but the card cannot be used ({cause}). Set --device to cpu, or update the "
    "driver.",
    "cuda_fallback": "The card cannot be used ({cause}), so the CPU does the work.",
    "out_of_memory": "There is not enough memory. Lower --batch-size, or the size of the window or crop.",
    "measure_needs_passes": "The measure {measure} needs MC passes. Raise --passes, or leave the measure out.",
    "no_background": "The legend of {path} has no background class for --background-threshold to assign. Leave the "
    "option out.",
    # Queues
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
    # Reviews
    "reviewer_name": "'{value}' cannot be a reviewer's name. Give 1 to {limit} printable characters.",
    "unknown_unit": "{path} has no unit {value}. Give a unit_id of its layer queue.",
    "unknown_point": "{path} has no audit point {value}. Give a point_id of its layer audit.",
    "unknown_verdict": "'{value}' is not a verdict. Choose from: {choices}.",
    "bad_seconds": "A decision cannot take {value} seconds. Give 0 or more.",
    "note_too_long": "A note has at most {limit} characters. Shorten it.",
    "no_object": "The units of {path} are not the map's objects. Draw the object, or get its shape from object_at.",
    "nothing_there": "The map of {path} has no class at {x}, {y}. Give a point on it, in the queue's CRS.",
    "which_sheet": "The sheets of {path} have no georeferencing, so coordinates do not tell them apart. Name the unit.",
    "not_saved": "The decision was not saved in {path} ({cause}). Earlier ones are safe. Check the folder's place, "
    "permissions and free space, then decide again.",
    "bad_journal": "{path} cannot be read as a journal ({cause}). Restore it from a backup, or move it away.",
    "foreign_journal": "{path} holds decisions on another queue. Move it back beside that queue.",
    "foreign_raster": "{path} is not a class raster that {queue} was built on, or it has been changed since. Name the "
    "original with --classes.",
    "raster_moved": "{path}, which {queue} was built on, is not there. Move it back, or name it with --classes.",
    "conflicts": "Reviewers disagree in {count} place(s). The later correction stands. The report lists them.",
    "stray_corrections": "{count} correction(s) lie on no sheet of {path}, and change nothing. Check their CRS.",
    "step_in_batch": "Undo and redo work on saved decisions. Call them outside the batch.",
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
    "has_decisions": "{path} is never replaced, because the review decisions in {journal} depend on it. Choose "
    "another output.",
    # Datasets
    "no_tiles": "{path} has no tiles. Give a folder with image/ and label/, one with train/, val/ and test/ that hold "
    "those, or a manifest.",
    "too_many_tiles": "{path} has more than {limit} tiles. Join them into larger ones, or leave some out.",
    "no_partition": "{path} has no {folder} partition. Add {folder}/image and {folder}/label, or make a manifest with "
    "maptriage split.",
    "empty_partition": "The {partition} partition has no labelled pixel on its photos. Check its labels, such as "
    "{path}.",
    "unpaired": "{path} has no {folder} of the same name. Add that file, or remove this one.",
    "unknown_partition": "{path}, line {line}: '{value}' is no partition. Write train, val or test.",
    "tile_twice": "{path}, line {line}: {tile} is in line {other} too. Remove one.",
    "table_coordinate": "{path}, line {line}: '{value}' is not a clear coordinate. Give x and y as plain numbers, with "
    "a point for decimals.",
    "bad_pattern": "--sheet-pattern cannot be '{value}' ({cause}). Give a regular expression.",
    "pattern_unmatched": "--sheet-pattern finds no sheet or region in the name of {path}. Correct one of them.",
    "no_place": "{path} has no known place, which a grid needs. Georeference it, or give x and y in a manifest.",
    "no_map": "The tiles of {path} have no known place, so there is no partition map. Give x and y in a manifest.",
    "sheet_in_two_partitions": "{path} and {other} are on one sheet, {sheet}, but in two partitions. Keep a sheet in "
    "one, as maptriage split does.",
    "screened_out": "Screening leaves too few sheets of {path}. It dropped {reasons}. Screen less strictly, or give "
    "--legend if 255 or nodata is a class.",
    "own_sheets": "Each file of {path} counts as a sheet, so neighbouring tiles may fall in different partitions and "
    "flatter the test. Group them with --sheet-grid or --sheet-pattern.",
    "sheets_across_regions": "Most sheets of {path}, such as {sheet}, are in several regions, and each counts once. If "
    "they are numbered within each region, give them names of their own.",
    "some_places": "The manifest gives x and y for other tiles, but not for {path}. Fill them in for all, or for none.",
    "places_are_indices": "The manifest's x and y are small whole numbers, so they are not taken as places. Give "
    "metres, or degrees with decimals.",
    "labels_astray": "No polygon of {path} touches a photo. Its CRS is read as {crs}. Save it with its true CRS.",
    "too_few_sheets": "{path} has {count} usable sheet(s), and the split needs {needed}. Add tiles, make smaller "
    "sheets with --sheet-grid, or screen less strictly.",
    "shares_too_large": "--test-share and --val-share leave no sheets for training. Lower them.",
    "which_field": "{path} has the fields: {fields}. Name the one with the class in --label-field.",
    "too_many_labels": "{path} has more than {limit} polygons. Give each photo a file of its own.",
    "no_background_to_fill": "The legend has no background class for what {path} leaves uncovered. Mark one, or leave "
    "--uncovered out.",
    # Training
    "init_differs": "{path} is a {found}, and fine-tuning keeps that. Leave --architecture and --backbone out.",
    "scene_in_two_partitions": "{path} is the same picture as {other}, so validation would be meaningless. Remove one.",
    "class_absent": "The class '{name}' has no pixel in the training partition, so the model will not learn it.",
    "diverged": "The loss stopped being finite in epoch {epoch}. Lower --learning-rate.",
    "temperature_at_bound": "The best temperature is at its bound, {value}. The model fits the validation scenes "
    "poorly, so do not trust its expected errors.",
    # Evaluation
    "too_many_models": "More than {limit} models and folders of predictions were given. Evaluate them in groups.",
    "too_many_sheets": "{path} has more than {limit} sheets to score. Group its tiles with --sheet-pattern, "
    "--sheet-grid or a manifest.",
    "legend_differs": "{path} has the class codes {found}, and the evaluation has {wanted}. Evaluate it on its own.",
    "no_prediction": "{path} has no prediction for {tile}. Add {name}_probabilities.tif, as segment --probabilities "
    "writes it.",
    "probability_bands": "{path} has {count} band(s) for {classes} classes. Give one band of probabilities for each "
    "class of the legend.",
    "not_probabilities": "{path} has negative values. Give probabilities, not logits, and tag any nodata value.",
    "uneven_sums": "The bands of {path} sum to anything from {least} to {most}. Give probabilities, not a picture.",
    "band_order": "{path} has the bands {found}, and the legend has {wanted}. Name the bands after the classes.",
    "measure_range": "{path} has a {measure} outside 0 to {limit}. Scale it, or give it the probabilities' nodata.",
    "class_differs": "The code {value} is {name} in {path}, and {other} in the dataset's legend. Check that the model "
    "fits these labels.",
    "unmapped_labels": "{path} has no prediction for {share} of the labelled pixels, and its figures leave those out. "
    "Check the nodata of the photos and predictions.",
    "mixed_predictions": "{path} is from another model than the other rasters in {folder}. Give each model a folder.",
    "no_temperature": "{path} has no temperature, and lacks a validation partition, or a prediction for one of its "
    "tiles, to fit one on. The calibrated figures are left empty.",
    "measure_replaced": "{path} gives no {measure}, so the paper's review analyses rank by {other}.",
    "unequal_coverage": "The models do not cover the same pixels, so their figures are not strictly comparable. Check "
    "the nodata of the predictions.",
    # The engine's process
    "no_engine": "MapTriage's engine is not set up yet. Choose Raster > MapTriage > Set Up Engine, or run the "
    "algorithm maptriage:setup.",
    "engine_start": "The engine's Python, {path}, could not be started ({cause}). Set the engine up again, or correct "
    "the setting or MAPTRIAGE_PYTHON.",
    "engine_too_old": "The engine's Python, {path}, is version {version}. Name a Python 3.11 or newer.",
    "engine_incomplete": "The engine's Python, {path}, lacks the package {package}. Repair the engine, or install "
    "MapTriage into that Python with pip.",
    "engine_broken": "The engine's Python, {path}, cannot load a package ({cause}). Repair the engine, or install the "
    "package again.",
    "engine_died": "The engine's Python, {path}, stopped with status {status} before it had a result. If memory ran "
    "out, lower --batch-size or --window. Its last output was: {output}",
    "in_the_way": "{path} is not MapTriage's, and a result would go there. Move it, or name that output yourself.",
    "layer_crs": "The CRS of the layer {name} is set in QGIS only, so the results will not have it. Write it into the "
    "file first, with Raster > Projections > Assign Projection.",
    "layer_not_a_file": "The layer {name} is not a raster file. Export it as a GeoTIFF first.",
    "layer_needs_extent": "The layer {name} has no natural bounds. Choose the part to map with --extent or --mask.",
    "layer_needs_resolution": "The layer {name} has no pixel size of its own. Set --resolution, in metres.",
    "layer_export": "The layer {name} could not be read ({cause}). Check that QGIS shows it there at this resolution.",
    "layer_gaps": "The layer {name} gave no picture for {share} of the area, which stays unmapped. If it should have, "
    "check the connection and --resolution.",
    "layer_needs_folder": "The layer {name} is no file, so the review cannot go beside it. Choose a folder to save in.",
    "move_clash": "{path} exists already. Choose an empty folder.",
    # Setting the engine up
    "self_test": "The self-test of the engine's Python, {path}, gave a wrong result. Repair the engine, and if that "
    "does not help, report it with the diagnostics.",
    "setup_busy": "Another QGIS is changing the engine in {path}. Wait until it has finished.",
    "setup_platform": "The engine's packages are not published for {system} on {machine}. Use an existing Python that "
    "has them.",
    "setup_no_cuda": "torch has no CUDA build for macOS. Choose the CPU.",
    "setup_no_room": "The engine needs about {size} GB in {path}, and {free} GB are free. Make room, or use an "
    "existing Python.",
    "setup_no_pip": "No Python here has pip, which fetches the installer. Install your system's package of pip, such "
    "as python3-pip, and try again.",
    "setup_socks": "pip cannot use QGIS's SOCKS proxy. Set an HTTP proxy, or install from a folder of wheels.",
    "setup_no_uv": "{path} has no wheel of uv. Fill the folder with: python -m pip download -r {requirements}",
    "setup_needs_python": "Choose the Python, version 3.11 or newer, that the engine is to use.",
    "setup_failed": "The set-up failed at the step “{step}”. Check the connection, QGIS's proxy settings or the "
    "folder of wheels, and try again. Its last output was: {output}",
    "setup_fallback": "PyTorch's own index did not give that build, so torch comes from the default index, in about "
    "{size} GB.",
    "setup_overridden": "The engine is ready, but {path} is used in its place. Clear MAPTRIAGE_PYTHON, or the setting "
    "under Processing > Providers > MapTriage.",
}
