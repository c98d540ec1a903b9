"""Finding the fields of a polygon map that depend on its class, such as a class name beside a class code."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum

from .class_fields import USUAL_FIELDS

_CLASS_WORDS = re.compile(r"class|name|code|label|cover|categ|legend|desc|(^|_)(nm|cd)($|_)", re.IGNORECASE)
_ID_WORDS = re.compile(r"(^|_)([fgou]|uu|gu|object|global)?id($|_)|(^|_)(no|nr|num|number)$", re.IGNORECASE)
_MAX_CHANCE = 0.1
_MAX_CHANCE_FOR_AN_ID = 1e-4
_MIN_AGREEMENT = 0.9
"""The share of features that must have their class's usual value, for a field to be reported as depending on it."""


class Link(Enum):
    """How a field relates to the class field."""

    NONE = "It has nothing to do with the class."
    ONE_TO_ONE = "It is another way to write the class, so it follows a relabelling."
    DOUBTFUL = "It seems to depend on the class, but too loosely or in too few features to be rewritten."


def is_usual_alias(name: str, class_field: str) -> bool:
    """Return whether ``name`` is a usual name for a field that holds the codes or names of ``class_field``."""
    stem = class_field.casefold().removesuffix("_code").removesuffix("_name")
    return name.casefold() in {*USUAL_FIELDS, stem, f"{stem}_name", f"{stem}_code"}


def is_named_like_a_class(name: str, class_field: str) -> bool:
    """Return whether a field's name suggests that it holds a code, a name or a description of the class."""
    return is_usual_alias(name, class_field) or _shares_a_word(name, class_field) or bool(_CLASS_WORDS.search(name))


def field_link(name: str, values: Sequence[str | None], class_field: str, classes: Sequence[str | None]) -> Link:
    """Decide how the field ``name`` relates to the class, from each feature's value and class as text.

    In a small layer, any field may match the classes by accident. A match therefore counts only if it is unlikely to be
    chance, if classes recur and the field is no id, or if the field's name says that it describes the class.
    """
    pairs = Counter(pair for pair in zip(classes, values) if pair[0] is not None)
    sizes, commonest = Counter[object](), Counter[object]()
    for (own, _), count in pairs.items():
        sizes[own] += count
        commonest[own] = max(commonest[own], count)
    total, distinct = sum(sizes.values()), {value for _, value in pairs}
    usual = is_usual_alias(name, class_field) and None not in distinct
    related = usual or _shares_a_word(name, class_field)
    is_id = bool(_ID_WORDS.search(name)) and not related
    described = related or (bool(_CLASS_WORDS.search(name)) and not is_id)
    if len(pairs) == len(sizes) == len(distinct) and distinct != {None}:
        recurs, chance = total > len(sizes), _chance_of_match(list(sizes.values()))
        if usual and (recurs or "class" in name.casefold()):
            return Link.ONE_TO_ONE
        if total >= 1.5 * len(sizes) and chance < (_MAX_CHANCE_FOR_AN_ID if is_id else _MAX_CHANCE):
            return Link.ONE_TO_ONE
        words = any(letter.isalpha() for value in distinct for letter in value or "")
        if len(sizes) > 1 and related and (recurs or (words and _CLASS_WORDS.search(name))):
            return Link.ONE_TO_ONE
        if len(sizes) > 1 and total >= 2 * len(sizes) and (described or not (is_id or None in distinct)):
            return Link.ONE_TO_ONE
        return Link.DOUBTFUL if described or (len(sizes) > 1 and recurs and not is_id) else Link.NONE
    # A field that is nearly constant agrees with any classes, so the class must explain most of what varies.
    by_value = Counter[object]()
    for (_, value), count in pairs.items():
        by_value[value] += count
    varying, unexplained = total - max(by_value.values()), total - sum(commonest.values())
    depends = varying > 0 and unexplained <= (1 - _MIN_AGREEMENT) * varying and total >= 1.5 * len(sizes)
    nearly = described and varying > 0 and unexplained <= varying / 2 and total > len(pairs)
    return Link.DOUBTFUL if depends or nearly else Link.NONE


def _shares_a_word(name: str, other: str) -> bool:
    """Return whether two field names have a part in common, as ``MC_ID`` and ``MC_name`` do. "id" does not count."""
    first, second = (set(re.split(r"[\W_]+", text.casefold())) for text in (name, other))
    return bool(first & second - {"", "id"})


def _chance_of_match(sizes: list[int]) -> float:
    """Return the probability that a shuffled field still matches classes with these numbers of features."""
    log_ways = sum(math.lgamma(count + 1) for count in (*sizes, *Counter(sizes).values()))
    return round(math.exp(log_ways - math.lgamma(sum(sizes) + 1)), 9)
