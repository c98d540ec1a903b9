"""Messages about delivering polygons to a specification."""

MESSAGES: dict[str, str] = {
    "id_is_area_field": "{field} cannot be both the id field and the area field. Name two fields.",
    "option_needs_polygons": "--{option} applies to the polygons, which are turned off. Leave out one of the two.",
    "no_such_field": "{path} has no field '{field}' for --{option}. Its fields are: {fields}.",
    "unsuitable_field": "The field {field} of {path} cannot be used for --{option}, because of its type or because it "
    "holds the class. Name another field.",
    "reserved_field": "'{field}' cannot be the name of a new field for --{option}. Choose another name.",
    "ids_exhausted": "The field {field} of {path} is too narrow for more ids. Widen it, or name another --id-field.",
    "ids_replaced": "{count} features of {path} had no id in {field}, or the id of a larger feature, and got new ids. "
    "changes.gpkg lists them.",
    "areas_replaced": "{count} features of {path} kept their outline, but their value in {field} was not their area in "
    "square metres. They got that area.",
    "edits_unused": "{count} edited values are not in the delivery. Their feature was merged into another, their "
    "suspected change was not accepted, or they do not fit a field of {path}.",
    "not_squared": "{count} polygons could not be given right angles without changing them too much, and were "
    "smoothed.",
    "sheets_not_joined": "The map has too many vertices to join all its sheets, so some polygons end at the edge of "
    "{path}. A larger --min-area leaves fewer vertices.",
    "final_check_failed": "The final check found {count} faults in the polygons. {path} lists them.",
    "format_unavailable": "The GDAL library of {path} cannot be used to write the format {format}. Leave out --format, "
    "and convert the GeoPackage in QGIS.",
    "lost_field": "{path} cannot hold the field {field}.",
    "lost_field_name": "In {path}, the field {field} is named {name}.",
    "lost_field_type": "In {path}, the field {field} has the type {new} instead of {old}.",
    "lost_values": "In {path}, {count} values of the field {field} are shortened, rounded or missing.",
    "lost_alias": "{path} does not keep the alias '{alias}' of the field {field}.",
    "lost_domain": "{path} does not keep the domain '{domain}' of the field {field}.",
    "lost_curves": "In {path}, the curves of {count} features are replaced by short straight segments.",
    "lost_heights": "In {path}, {count} features have lost their Z values.",
    "lost_measures": "In {path}, {count} features have lost their M values.",
    "lost_feature_ids": "{path} numbers its features anew. Use --id-field for ids that stay.",
}
