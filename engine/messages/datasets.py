"""Messages about datasets and training."""

MESSAGES = {
    "no_tiles": "{path} has no tiles. Give a folder with image/ and label/, or one with train/, val/ and test/ that "
    "hold those. For any other layout, give a manifest: a CSV file with the columns image and label.",
    "too_many_tiles": "{path} has more than {limit} tiles. Join them into larger ones, or leave some out.",
    "no_partition": "{path} has no {folder} partition. Add {folder}/image and {folder}/label, or make a manifest with "
    "maptriage split.",
    "empty_partition": "The {partition} partition has no labelled pixel on its photos. Check its labels, such as "
    "{path}.",
    "unpaired": "{path} has no {folder} that pairs with it by name. If there is one under another name or in another "
    "folder, give a manifest: a CSV file with the columns image and label.",
    "which_folder": "{first} and {second} could both hold the {folder} files. Rename the right one to {folder}, or "
    "give a manifest: a CSV file with the columns image and label.",
    "paired_by_affix": "Photos and labels are paired by the part that their names share, such as {image} with {label}. "
    "If that is wrong, give a manifest: a CSV file with the columns image and label.",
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
    "init_differs": "{path} is a {found}, and fine-tuning keeps that. Leave --architecture and --backbone out.",
    "scene_in_two_partitions": "{path} is the same picture as {other}, so validation would be meaningless. Remove one.",
    "class_absent": "The class '{name}' has no pixel in the training partition, so the model will not learn it.",
    "diverged": "The loss stopped being finite in epoch {epoch}. Lower --learning-rate.",
    "temperature_at_bound": "The best temperature is at its bound, {value}. The model fits the validation scenes "
    "poorly, so do not trust its expected errors.",
}
