"""Reading the attributes of a vector layer with pyogrio, in the right text encoding.

GDAL drops the bytes that do not fit a shapefile's encoding, and pyogrio takes undeclared text for Latin-1. Such text is
therefore fetched byte for byte, and decoded strictly.
"""

from __future__ import annotations

import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pyogrio
from pyogrio import raw

from ..errors import MapTriageError
from ..files.dbase import HEADER_BYTES, declared_encoding, is_system_ansi
from ..files.paths import decode, unreadable
from ..files.text_encodings import codec_name, could_be_western, is_utf8_beyond_ascii

BYTE_FOR_BYTE = "ISO-8859-1"
_CPG_BYTES = 100


@dataclass(frozen=True)
class LayerText:
    """The text encoding of one layer, and the pyogrio calls that apply it.

    Attributes:
        path: The vector file, which messages name.
        encoding: The encoding to read. It is empty for undeclared UTF-8, and None if the format fixes it, as a
            GeoPackage does.
        declared: The encoding that the file declares, or an empty string.
        assumed: Whether the encoding is a guess, because the file declares only "ANSI".
    """

    path: Path
    encoding: str | None = None
    declared: str = ""
    assumed: bool = False

    @classmethod
    def of(cls, path: Path, layer: str, given: str) -> LayerText:
        """Return the encoding of a layer: the ``given`` one, or else the one that it declares, or else UTF-8."""
        header = _shapefile_part(path, layer, ".dbf", HEADER_BYTES)
        if not header and path.suffix.lower() != ".csv":
            return cls(path)
        # "System" is what QGIS calls the encoding of a layer for which none was chosen.
        chosen = "" if given.lower() in ("", "system") else codec_name(given)
        if chosen is None:
            raise MapTriageError("unknown_encoding", value=given)
        cpg = _shapefile_part(path, layer, ".cpg", _CPG_BYTES)
        declared = declared_encoding(cpg, header)
        return cls(path, chosen or declared, declared, not chosen and is_system_ansi(cpg, header))

    def info(self, address: str, layer: str) -> dict[str, Any]:
        """Return the result of ``pyogrio.read_info``, whose field names are still to be passed to ``decoded``."""
        return dict(pyogrio.read_info(address, layer=layer, **self._options))

    def decoded(self, text: str) -> str:
        """Return a field's name or value as it was meant, or raise an error that names ``--encoding``."""
        if self.encoding is None or text.isascii():
            return text
        data = text.encode(BYTE_FOR_BYTE)
        if self.assumed and self.encoding != BYTE_FOR_BYTE and not could_be_western(data):
            raise MapTriageError("layer_not_western", path=self.path)
        return decode(data, self.path, self.encoding, "layer_not_utf8")

    def notices(self, example: str | None) -> list[MapTriageError]:
        """Return a warning if ``example``, which is decoded text with more than ASCII in it, may be garbled."""
        if not (example and self.encoding):
            return []
        if self.assumed:
            return [MapTriageError("encoding_assumed", path=self.path, encoding=self.encoding, example=example[:40])]
        if self.declared == "utf-8" != self.encoding and is_utf8_beyond_ascii(example.encode(self.encoding, "replace")):
            return [MapTriageError("encoding_overridden", path=self.path, encoding=self.encoding, example=example[:40])]
        return []

    def read(self, address: str, layer: str, **options: Any) -> tuple[dict[str, Any], Any, Any, list[np.ndarray]]:
        """Return the result of ``pyogrio.raw.read`` with its text decoded. ``columns`` are named as in ``info``."""
        info, ids, wkb, columns = raw.read(address, layer=layer, **self._options, **options)
        if self.encoding is not None:
            info["fields"] = np.array([self.decoded(name) for name in info["fields"]], object)
            for column in (column for column in columns if column.dtype == object):
                column[:] = [self.decoded(cell) if isinstance(cell, str) else cell for cell in column]
        return info, ids, wkb, list(columns)

    @property
    def gdal_options(self) -> list[str]:
        """The open options with which GDAL itself decodes the text."""
        return [] if self.encoding is None else [f"ENCODING={_iconv_name(self.encoding)}"]

    @property
    def _options(self) -> dict[str, str]:
        return {} if self.encoding is None else {"encoding": BYTE_FOR_BYTE}


def _iconv_name(encoding: str) -> str:
    return (encoding or "utf-8").upper().replace("_", "-").replace("ISO8859", "ISO-8859")


def first_non_ascii(values: Iterable[object]) -> str | None:
    """Return the first text among ``values`` that depends on the encoding, if there is one."""
    return next((text for text in values if isinstance(text, str) and not text.isascii()), None)


def _shapefile_part(path: Path, layer: str, suffix: str, size: int) -> bytes:
    """Return the first bytes of one of a shapefile's files, also in a folder or zip. They are empty if it is absent."""
    try:
        if path.suffix.lower() in (".zip", ".shz") and zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                parts = [name for name in archive.namelist() if name.lower().endswith(suffix)]
                for name in [name for name in parts if PurePosixPath(name).stem == layer or len(parts) == 1]:
                    with archive.open(name) as member:
                        return member.read(size)
        elif path.is_dir() or path.suffix.lower() in (".shp", ".shx", ".dbf"):
            for ending in (suffix, suffix.upper()):
                if (part := path / (layer + ending) if path.is_dir() else path.with_suffix(ending)).is_file():
                    with part.open("rb") as file:
                        return file.read(size)
    except OSError as error:
        raise unreadable(path, error) from error
    except (zipfile.BadZipFile, RuntimeError) as error:
        raise MapTriageError("unreadable_file", path=path, cause=error) from error
    return b""
