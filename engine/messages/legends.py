"""Messages about legends, text encodings and polygon maps."""

MESSAGES: dict[str, str] = {
    "not_utf8_file": "{path} is not UTF-8 text, as its format requires. Save it with UTF-8 encoding.",
    "layer_not_utf8": "{path} does not declare its text encoding, and is not UTF-8. Name the encoding with --encoding, "
    "such as cp949 or cp1252, or in a .cpg file beside it.",
    "wrong_encoding": "{path} has text that is not valid in the encoding {encoding}. Name the right one with "
    "--encoding.",
    "encoding_assumed": "{path} does not say which text encoding it has, so {encoding} is assumed, which gives "
    "'{example}'. If that is garbled, build the queue with --encoding.",
    "layer_not_western": "{path} gives its text encoding only as 'ANSI', and its text is not Western European. Name "
    "the encoding with --encoding, such as utf-8 or cp949, or in a .cpg file beside it.",
    "encoding_overridden": "{path} declares UTF-8, but is read as {encoding}, which gives '{example}'. If that is "
    "garbled, leave --encoding out, or write the map as 'FILE|encoding=UTF-8'.",
    "utf8_despite_encoding": "{path} is UTF-8 text, which --encoding {encoding} would garble. Leave the option out or, "
    "if another file needs it, save this one with a byte order mark (in a spreadsheet: 'CSV UTF-8').",
    "spreadsheet_format": "{path} is a workbook (.xlsx, .xls or .ods) or another binary file, which is not read. Save "
    "the table as 'CSV UTF-8'.",
    "legend_format": "{path} is a {suffix} file, which is not read as a legend. Give a CSV with the columns code and "
    "name, or save the layer's style in QGIS as a .qml file.",
    "legend_no_classes": "{path} lists no classes. Give a paletted or categorised QGIS style, a colour map of exact "
    "values, a raster attribute table with names, or a CSV with the columns code and name.",
    "bad_xml": "{path} has XML that cannot be read ({cause}). Save it again, or give another file with --legend.",
    "bad_dbase": "{path} is cut short or is no dBASE table. Copy it again, or give another file with --legend.",
    "color_map_line": "{path}, line {line}: this is not a value followed by red, green and blue from 0 to 255. Correct "
    "it, or give another file with --legend.",
    "attribute_table_values": "The attribute table of {path} marks no column as the pixel values, which could be "
    "'{column}' or the row numbers. Name that column Value, or give a CSV with --legend.",
    "negative_class": "The value {value} of {path} is taken to be a class. If it means no data, give --nodata={value}.",
    "nodata_features": "{count} features of {path} are left out, because --nodata lists their value ({values}).",
    "values_merged": "The values {values} of {path} are all read as the class '{name}'. To keep them apart, give a "
    "--legend that lists each in the column field_values.",
    "fields_followed": "These fields of {path} go one to one with {field}, and were changed with it in the corrected "
    "features: {fields}.",
    "fields_stale": "These fields of {path} seem to depend on {field}, but corrected features keep their old values: "
    "{fields}. Check them in the corrected copy.",
}
