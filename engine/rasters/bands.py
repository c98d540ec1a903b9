"""Band selection for photos: which bands a model takes as input, and which alpha bands are masks."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

import numpy as np
from rasterio.enums import ColorInterp
from rasterio.io import DatasetReader

from ..errors import MapTriageError
from .reading import read_decimated

RGB = ("red", "green", "blue")
_COLOURS = {
    **{word: name for name in RGB for word in (name, name[0])},
    **dict.fromkeys(("nir", "ir", "infrared", "infra", "edge"), "other"),
}


def palette_of(dataset: DatasetReader) -> np.ndarray | None:
    """Return the colour table of a paletted photo, or None if the photo has none.

    The table has the shape (4, values). Its rows are red, green, blue and opacity, and its columns are pixel values.
    """
    if dataset.colorinterp[0] != ColorInterp.palette or dataset.dtypes[0] not in ("uint8", "uint16"):
        return None
    try:
        colours = dataset.colormap(1)
    except ValueError:  # A VRT may tag a band as paletted without giving a colour table.
        return None
    table = np.zeros((4, np.iinfo(dataset.dtypes[0]).max + 1), np.uint8)
    for value, colour in list(colours.items())[: table.shape[1]]:
        table[:, value] = colour
    return table


def band_tags(dataset: DatasetReader) -> list[str]:
    """Return the name of each band's colour interpretation, such as "red" or "alpha".

    A paletted photo counts as three bands, or as one if all its colours are grey.
    """
    if (palette := palette_of(dataset)) is None:
        return [tag.name for tag in dataset.colorinterp]
    return ["gray"] if (palette[:3] == palette[0]).all() else list(RGB)


def choose_bands(dataset: DatasetReader, needed: Sequence[str], chosen: Sequence[int]) -> list[int]:
    """Return the band numbers, from 1, for a model whose inputs are named ``needed``.

    The bands ``chosen`` by the user are used if there are any. Otherwise bands are matched by description or colour
    tag, and failing that the first bands that are not alpha are taken. A photo that cannot supply the inputs raises
    ``MapTriageError``.
    """
    if dataset.dtypes[0].startswith("complex"):
        raise MapTriageError("pixel_type", path=dataset.name, dtype=dataset.dtypes[0])
    tags = band_tags(dataset)
    if chosen:
        if len(chosen) != len(needed):
            raise MapTriageError("band_count", count=len(chosen), needed=len(needed))
        if max(chosen) > len(tags):
            raise MapTriageError("band_missing", path=dataset.name, count=len(tags), band=max(chosen))
        return list(chosen)
    if named := _bands_by_name(dataset, needed):
        return named
    usable = [band for band, tag in enumerate(tags, 1) if tag != "alpha"]
    if len(usable) < len(needed):
        example = ",".join(str(band if len(tags) >= len(needed) else 1) for band in range(1, len(needed) + 1))
        raise MapTriageError("too_few_bands", path=dataset.name, count=len(usable), needed=len(needed), example=example)
    return usable[: len(needed)]


def _described_colours(dataset: DatasetReader) -> list[str | None]:
    """Return the colour that each band's description names, as in "B", "Band 1 (Blue)" or "near infrared".

    The result is "other" for infrared, red edge or several colours, and None where no colour is named.
    """
    words = [re.findall(r"[a-z]+\d*", (text or "").casefold()) for text in dataset.descriptions]
    found = [{_COLOURS[word] for word in each if word in _COLOURS} for each in words]
    return [None if not names else min(names) if len(names) == 1 else "other" for names in found]


def _bands_by_name(dataset: DatasetReader, needed: Sequence[str]) -> list[int] | None:
    """Return the numbers of the bands named ``needed``, or None if one of them is missing.

    Descriptions take priority over colour tags, because a writer may tag any three byte bands as red, green and blue.
    """
    described = _described_colours(dataset)
    tags = [name or tag for name, tag in zip_longest(described, band_tags(dataset))]
    for names in (described, tags):
        if set(needed) <= set(names):
            return [names.index(name) + 1 for name in needed]
    return None


def alpha_bands(dataset: DatasetReader) -> list[int]:
    """Return the numbers of the bands that are tagged as alpha, whether or not they really are masks."""
    return [band for band, tag in enumerate(dataset.colorinterp, 1) if tag == ColorInterp.alpha]


def masking_bands(dataset: DatasetReader, alpha: str = "auto") -> tuple[int, ...]:
    """Return the numbers of the alpha bands that are to be used as masks.

    ``alpha`` is "mask" for all of them, "ignore" for none, or "auto". Many tools tag any fourth band as alpha, even
    infrared. So "auto" accepts a band only if at least half of its positive pixels share one value.
    """
    if alpha != "auto":
        return tuple(alpha_bands(dataset)) if alpha == "mask" else ()
    masks = []
    for band in alpha_bands(dataset):
        values = read_decimated(dataset, band)
        counts = np.unique(values[values > 0], return_counts=True)[1]
        if 2 * counts.max(initial=0) >= counts.sum():
            masks.append(band)
    return tuple(masks)


def band_warnings(
    dataset: DatasetReader, needed: Sequence[str], chosen: Sequence[int], alpha: str, masks: Sequence[int]
) -> Iterator[MapTriageError]:
    """Yield a warning for each guess about the bands that neither the file nor the user has settled.

    ``needed`` and ``chosen`` are as for ``choose_bands``. ``masks`` are the alpha bands in use, and ``alpha`` is the
    setting that selected them.
    """
    bands, alphas = choose_bands(dataset, needed, chosen), alpha_bands(dataset)
    names_other_colours = any(_described_colours(dataset)) or set(RGB) & set(band_tags(dataset))
    if (
        not chosen
        and not _bands_by_name(dataset, needed)
        and (names_other_colours or dataset.count - len(alphas) > len(needed))
    ):
        yield MapTriageError("bands_assumed", path=dataset.name, bands=",".join(map(str, bands)))
    for band in alphas:
        if alpha == "auto" and band not in (*masks, *bands):
            yield MapTriageError("alpha_is_picture", path=dataset.name, band=band)
