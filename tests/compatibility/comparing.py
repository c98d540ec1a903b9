"""Compares what a release gave with what today's code gives. It needs only the standard library, so QGIS can use it."""

import json
import math
from pathlib import Path

RELEASE = Path(__file__).parent / "release_0_2_0"
RELEASE_0_3 = Path(__file__).parent / "release_0_3_0"
RELEASES = {"0.2.0": RELEASE, "0.3.0": RELEASE_0_3}


def released(name, release=RELEASE):
    """Read one of the JSON files that were written with a release."""
    return json.loads((release / f"{name}.json").read_text(encoding="utf-8"))


def to_json(value, indent=""):
    """Write JSON in which each value that is short enough stays on one line."""
    line, inner = json.dumps(value, ensure_ascii=False), indent + " "
    if len(line) <= 160 or not isinstance(value, (dict, list)):
        return line
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + to_json(item, inner) for item in value) + f"\n{indent}]"
    entries = (f"{inner}{json.dumps(str(key))}: {to_json(item, inner)}" for key, item in value.items())
    return "{\n" + ",\n".join(entries) + f"\n{indent}}}"


def breaking_changes(old, new, place=""):
    """List the ways in which the interface ``new`` would break a user of the interface ``old``.

    A dictionary may gain keys, a list may grow at its end, and any other value must stay the same. Two keys have rules
    of their own: ``required`` may only lose names, and ``limits`` may only widen.
    """
    key = place.rpartition("/")[2]
    if key == "required" and isinstance(old, list):
        return [f"{place}: {name} is newly required" for name in new if name not in old]
    if isinstance(old, dict) and isinstance(new, dict):
        return _in_each_key(breaking_changes, old, new, place)
    if key == "limits" and isinstance(old, list):
        kept = new is None or (new[0] <= old[0] and old[1] <= new[1])
    elif isinstance(old, list) and isinstance(new, list):
        kept = new[: len(old)] == old
    else:
        kept = old == new
    return [] if kept else [f"{place}: {old!r} has become {new!r}"]


def differences(old, new, place="", tolerance=1e-7):
    """List where the results ``new`` differ from ``old``. A dictionary may gain keys, and a number may be rounded.

    The tolerance allows for the systems' maths libraries, whose geodesic areas differ in the tenth digit.
    """
    if isinstance(old, dict) and isinstance(new, dict):
        return _in_each_key(differences, old, new, place, tolerance)
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return _in_each_key(differences, dict(enumerate(old)), dict(enumerate(new)), place, tolerance)
    if isinstance(old, float) and isinstance(new, (int, float)):
        same = math.isclose(old, new, rel_tol=tolerance, abs_tol=tolerance)
    else:
        same = old == new
    return [] if same else [f"{place}: {old!r} has become {new!r}"]


def _in_each_key(compare, old, new, place, *more):
    found = []
    for key, value in old.items():
        found += compare(value, new[key], f"{place}/{key}", *more) if key in new else [f"{place}/{key} is gone"]
    return found
