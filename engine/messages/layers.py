"""Messages about layers in QGIS."""

MESSAGES: dict[str, str] = {
    "layer_nodata": "These values mean no data, as the layer {name} is set in QGIS: {values}.",
    "layer_nodata_off": "The layer {name} has its file's nodata value switched off in QGIS, so {value} counts as data.",
    "layer_nodata_shared": "The layer {name} does not have {values} as no data in QGIS, but another layer has. It "
    "means no data in all of them.",
    "layer_nodata_unused": "The nodata setting that the layer {name} has in QGIS is not used, and only its file's is. "
    "To use it, save the layer with Export > Save As, and set its no data values there.",
    "layer_legend": "The legend comes from the style of the layer {name}: {classes}. Give --legend to use another.",
    "layer_legend_unused": "The style of the layer {name} is not used as the legend, because its categories are not "
    "the values of the class field. Give --legend to name the classes.",
    "layer_legends_differ": "The styles of the layers {name} and {other} give the value {value} different names. Give "
    "them the same style, or give --legend.",
    "layer_class_band": "The classes are read from band {band}, which the style of the layer {name} shows. Set "
    "--class-band to read another.",
    "layer_class_field": "The classes are read from the field {field}, which the style of the layer {name} shows. Set "
    "--class-field to read another.",
    "layer_copied": "The layer {name} is read as QGIS has it now, with any filter, unsaved edits and CRS, from a copy: "
    "{path}",
    "layer_encoding": "The layer {name} is read as {encoding}, which is its data source encoding under Layer "
    "Properties > Source.",
    "layer_garbled": "QGIS cannot read the text in the field {field} of the layer {name}. Choose the right data source "
    "encoding under Layer Properties > Source.",
    "layer_carried": "Carried over from {path}: {corrections} corrections, {verdicts} verdicts and {answers} audit "
    "answers.",
    "layer_queue_whole": "The filter, unsaved edits or CRS of the layer {name} do not apply. The whole queue is read "
    "from its file.",
}
