"""The options that several kinds of job share."""

from __future__ import annotations

from dataclasses import dataclass

from ..files.paths import require_encoding
from ..option_specs import Options, option


@dataclass(frozen=True)
class TextOptions(Options):
    """The options of every job that reads users' tables or attributes."""

    encoding: str = option(
        "",
        "The text encoding of CSV files, shapefiles and attribute tables, such as cp949. Default: what the file "
        "declares, else UTF-8.",
        added=True,
    )

    def check(self) -> None:
        super().check()
        require_encoding(self.encoding)


@dataclass(frozen=True)
class JobOptions(Options):
    """The options of every job that writes files."""

    overwrite: bool = option(False, "Replace outputs that were made from other input or settings.")
