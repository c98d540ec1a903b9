"""Messages about options, files, tables and legends."""

MESSAGES = {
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
    "output_in_use": "{path} cannot be replaced, because it is open in a program or is protected. The old outputs are "
    "unchanged. Close it or remove its layer from QGIS, or choose another place.",
    "layer_in_use": "{path} cannot be replaced while the layer '{name}' is being edited. The old outputs are "
    "unchanged. Stop editing it, or choose another place.",
    "path_too_long": "{path} has {length} characters, and Windows leaves room for {limit}. Choose a folder with a "
    "shorter path, or have long paths enabled in Windows.",
    "results_elsewhere": "{folder} cannot be written to, so the results go to {other}. To choose another place, fill "
    "in 'Save in' under Options.",
    "no_room": "{path} would take about {size} GB, and its disk has {free} GB free. Make room, choose another disk, or "
    "lower what is written with --extent or --measures.",
    "name_encoding": "The name of {path} is not valid UTF-8. Rename it.",
    "output_exists": "{path} exists, and was made from other input or settings or has been edited since. Choose "
    "another place, or replace it with --overwrite.",
    "output_is_input": "{path} is also an input, and inputs are never changed. Choose another output.",
    "output_twice": "{path} is named for two outputs. Give each its own file.",
    "output_suffix": "{path} must end in {suffix}, the format that MapTriage writes. Rename the output.",
    "newer_format": "{path} has format version {found}, and this MapTriage reads up to {known}. Update MapTriage.",
    "not_utf8": "{path} is not UTF-8 text. Name its encoding with --encoding, such as cp949 or cp1252, or save it as "
    "UTF-8 (in a spreadsheet: 'CSV UTF-8').",
    "unknown_encoding": "--encoding cannot be '{value}'. Give the name of a text encoding, such as cp949, cp1252 or "
    "utf-16.",
    "file_too_large": "{path} is larger than the limit of {limit} MB for this kind of file. Check that it is the "
    "right one.",
    "too_many_rows": "{path} has more than {limit} rows, which is the limit for this kind of table. Check that it is "
    "the right one.",
    "table_columns": "{path} has no header row with the columns {columns}. Add one.",
    "table_column_twice": "{path} has the column '{column}' twice. Remove one.",
    "table_row": "{path}, line {line}: there are more values than columns. Put quotes around any value that "
    "contains the separator.",
    "table_quote": "{path} has a quotation mark that is never closed. Close or remove it.",
    "legend_code": "{path}, line {line}: '{value}' is not a class code. Use whole numbers from 0 to 65534. Other "
    "values of a polygon map go in the column field_values, and a fill value in --nodata.",
    "legend_name": "{path}, line {line}: the class needs a name of one line, without control characters.",
    "legend_color": "{path}, line {line}: '{value}' is not a colour. Write it like #1a9641.",
    "legend_flag": "{path}, line {line}: background is '{value}'. Write yes or no.",
    "legend_twice": "{path} lists '{value}' twice. Each code, alias and name belongs to one class.",
    "legend_size": "{path} has {count} classes. A legend needs 2 to {limit}.",
    "legend_backgrounds": "{path} marks several classes as background. Mark one at most.",
}
