"""The binary form of a geometry in a GeoPackage, which is a header followed by WKB."""

from __future__ import annotations

import struct

from .boxes import Bounds

_FIXED_BYTES = 8
_ENVELOPE_BYTES = (0, 32, 48, 48, 64)
"""The length of the header's envelope, by the envelope type in bits 1 to 3 of its flags."""


def blob_wkb(blob: bytes) -> bytes:
    """Return the WKB that follows the header."""
    return blob[_FIXED_BYTES + _ENVELOPE_BYTES[blob[3] >> 1 & 7] :]


def blob_bounds(blob: bytes) -> Bounds:
    """Return the envelope of a header that has one."""
    left, right, bottom, top = struct.unpack_from("><"[blob[3] & 1] + "4d", blob, _FIXED_BYTES)
    return left, bottom, right, top


def make_blob(wkb: bytes, bounds: Bounds, srs_id: int) -> bytes:
    """Return ``wkb`` behind a little-endian header with an envelope."""
    left, bottom, right, top = bounds
    return struct.pack("<2sBBi4d", b"GP", 0, 3, srs_id, left, right, bottom, top) + wkb
