"""The strata that an audit's points are drawn in, as a queue file or a journal stores them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

_REMAINDER = ", in the other sheets"


@dataclass(frozen=True)
class DesignStratum:
    """A set of pixels of one mapped class, in which every square metre has the same chance of being audited.

    Attributes:
        name: A name that no other stratum of the audit has, such as ``Road, risk 0.1 to 0.3``.
        code: The legend code of the mapped class.
        cells: The cells of ``AuditDesign`` that it consists of.
        sheets: The positions of the sheets in which it may have pixels.
        sheet: The sheet whose own stratum it is, or None if it is sampled for the whole map.
        pixels: The number of its pixels.
        area: Their ground area.
        spread: The standard deviation that is expected of a point's being right. Points are allocated in proportion to
            the area times this. It is 0 in a stratum that is not audited.
    """

    name: str
    code: int
    cells: list[int]
    sheets: list[int]
    sheet: int | None
    pixels: int
    area: float
    spread: float


@dataclass(frozen=True)
class AuditDesign:
    """The strata of an audit, and the rule that puts a pixel in one of them.

    A pixel's cell is twice the number of its risk band, plus 1 if it lies in one of the map's riskiest tiles. In a
    design by class alone, every pixel is in cell 0.

    Attributes:
        risk_edges: The risks at which the second and each later band begin. It is empty in a design by class alone.
        head_level: The least level of mean risk, as ``auditing.risk_cells`` measures it, of the riskiest tiles.
        cell_digests: A digest of each sheet's cells, which tells whether a risk raster is still the same. It is empty
            in a design by class alone.
        strata: The strata, which together cover every mapped pixel once.
    """

    risk_edges: list[float]
    head_level: int
    cell_digests: list[str]
    strata: list[DesignStratum]

    @property
    def method(self) -> str:
        """``risk`` if the strata divide the classes by risk, and otherwise ``class``."""
        return "risk" if self.risk_edges else "class"

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> AuditDesign:
        """Build a design from its stored form."""
        strata = [DesignStratum(**stratum) for stratum in stored["strata"]]
        return cls(stored["risk_edges"], stored["head_level"], stored["cell_digests"], strata)

    def strata_by_sheet(self, sheets: int) -> list[list[int]]:
        """Return, for each of the map's ``sheets``, the indices of the strata that may have pixels in it."""
        found: list[list[int]] = [[] for _ in range(sheets)]
        for index, stratum in enumerate(self.strata):
            for sheet in stratum.sheets:
                found[sheet].append(index)
        return found


def name_on_sheet(name: str, sheet_names: Sequence[str], sheet: int) -> str:
    """Return the name of the part of a stratum that lies in one sheet."""
    return f"{name.removesuffix(_REMAINDER)}, in {sheet_names[sheet]}" if len(sheet_names) > 1 else name


def split_stratum(
    strata: list[DesignStratum], index: int, sheet: int, pixels: int, area: float, sheet_names: Sequence[str]
) -> int:
    """Make a sheet's part of ``strata[index]`` a stratum of its own, and return the index of that stratum.

    ``pixels`` and ``area`` are the size of the part. The list is changed in place. A part that is empty, or is the
    whole stratum, adds no new one.
    """
    whole = strata[index]
    name = name_on_sheet(whole.name, sheet_names, sheet)
    part = replace(whole, name=name, sheets=[sheet], sheet=sheet, pixels=pixels, area=area)
    rest = replace(whole, sheets=[other for other in whole.sheets if other != sheet])
    if pixels in (0, whole.pixels):
        strata[index] = part if pixels else rest
        return index
    name = whole.name.removesuffix(_REMAINDER) + _REMAINDER
    strata[index] = replace(rest, name=name, pixels=whole.pixels - pixels, area=whole.area - area)
    strata.append(part)
    return len(strata) - 1
