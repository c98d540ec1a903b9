"""Parses the file names of Korea's AI Hub land-cover dataset, such as ``LC_GG_AP25_37713052_006_2021``."""

from __future__ import annotations

import re

NAME = re.compile(r"(?i)^LC_(?P<region>[A-Z]+)_[A-Z0-9]+_(?P<sheet>\d{8})_\d+")


def sheet_centre(name: str) -> tuple[float, float] | None:
    """Return the longitude and latitude of the centre of a tile's map sheet, or None if the name has no valid sheet.

    The name holds the number of a Korean 1:5000 sheet. Its digits are the latitude, the longitude's last digit, one
    of that degree's 4 × 4 cells and one of that cell's 10 × 10 parts. Cells and parts count from 1, in rows from the
    north-west.
    """
    if not (match := NAME.match(name)):
        return None
    number = match["sheet"]
    latitude, digit, cell, part = int(number[:2]), int(number[2]), int(number[3:5]) - 1, int(number[5:]) - 1
    if not (33 <= latitude <= 38 and 0 <= cell < 16 and 0 <= part < 100):
        return None
    west = 120 + digit if digit >= 4 else 130 + digit
    return west + cell % 4 / 4 + (part % 10 + 0.5) / 40, latitude + 1 - cell // 4 / 4 - (part // 10 + 0.5) / 40
