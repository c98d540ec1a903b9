"""A generated photo of roofs and woods on grass, and a map that calls both Forest. It needs only numpy."""

import numpy as np

SIDE, TILE = 384, 96
LEGEND = "code,name,color,background\n10,Land,#e8dcc0,yes\n20,Building,#d7191c,no\n30,Forest,#1a9641,no\n"
LAND, BUILDING, FOREST = 10, 20, 30


def scene():
    """Return the photo, the map's codes and the mask of roofs. Each tile has a roof at 12-44 and a wood at 54-86."""
    steps = np.arange(SIDE) % TILE
    roofs, woods = ((inside := (steps >= start) & (steps < start + 32)) & inside[:, None] for start in (12, 54))
    colours = np.array([(170, 175, 120), (200, 70, 60), (30, 80, 40)])[roofs + 2 * woods]
    noise = np.random.default_rng(0).normal(0, 1, (SIDE, SIDE, 1)) * np.where(woods, 14, 4)[..., None]
    photo = (colours + noise).clip(1, 255).astype(np.uint8).transpose(2, 0, 1).copy()
    return photo, np.where(roofs | woods, FOREST, LAND).astype(np.uint8), roofs
