"""Messages about outlines from a click."""

MESSAGES = {
    "bad_points": "A point must be two finite numbers, x and y, in the queue's CRS.",
    "bad_box": "The box must be four finite numbers, left, bottom, right and top, with an area that holds the point.",
    "too_many_points": "An outline takes at most {limit} points. Give fewer.",
    "prompt_too_large": "The box or the points reach too far for one outline. Keep them within {limit} pixels of the "
    "click, or draw the shape.",
    "photo_count": "{count} photo(s) were given for {sheets} sheet(s). Give one for each sheet, in the queue's order.",
    "outlines_need_photo": "The queue names no photo for {path}, so a click selects the map's object. Build the queue "
    "with --image.",
    "sam_unusable": "SAM cannot be used from {name} ({cause}). Outlines are grown over similar pixels instead. Check "
    "MAPTRIAGE_SAM, or delete that folder and download SAM again.",
    "sam_download": "SAM could not be downloaded from {name} ({cause}). Outlines are grown over similar pixels "
    "instead. Check the connection, or set MAPTRIAGE_SAM to a folder that holds the model.",
    "sam_off": "SAM is turned off, because MAPTRIAGE_SAM is “off”.",
}
