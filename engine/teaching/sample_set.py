"""The classes and samples that a user makes in the dock, and the rules for changing them. QGIS loads this module."""

from __future__ import annotations

import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from itertools import count

from ..errors import MapTriageError
from ..legend import MAX_CLASSES, NO_CLASS, LandClass, Legend
from .class_colors import default_color

Points = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Sample:
    """A click or a scribble: the name of its class, and its one or more points in the CRS of the first photo."""

    name: str
    points: Points


@dataclass(frozen=True)
class SampleSet:
    """The state of the Teach page. Each change returns a new one, or raises ``MapTriageError`` if it is not allowed.

    Attributes:
        classes: The legend so far, which may have fewer than two classes.
        samples: The samples, in the order in which they were made.
        base: The model to build on, or None.
    """

    classes: tuple[LandClass, ...] = ()
    samples: tuple[Sample, ...] = ()
    base: str | None = None

    @property
    def legend(self) -> Legend:
        """The classes as a legend."""
        return Legend(self.classes)

    def counts(self) -> list[int]:
        """Return each class's number of samples."""
        found = Counter(sample.name for sample in self.samples)
        return [found[item.name] for item in self.classes]

    def require_mappable(self) -> None:
        """Raise ``teach_two_classes`` unless two classes have samples, or one has and a base model helps."""
        if len(self.classes) < 2 or sum(map(bool, self.counts())) < (1 if self.base else 2):
            raise MapTriageError("teach_two_classes")

    def add_class(self, name: str) -> SampleSet:
        """Append a class with the lowest free code and a default colour."""
        name = self._free_name(name)
        color = default_color(name, [item.color for item in self.classes])
        return self._with_classes((*self.classes, LandClass(_free_code(self.classes), name, color)))

    def edit_class(self, index: int, name: str, code: int, color: str) -> SampleSet:
        """Change a class's name, code and colour. It keeps its samples."""
        old, others = self.classes[index], self.remove_class(index)
        if owner := next((item for item in others.classes if code in (item.code, *item.aliases)), None):
            raise MapTriageError("class_code_taken", name=owner.name, value=code)
        aliases = tuple(alias for alias in old.aliases if alias != code)
        new = replace(old, name=others._free_name(name), code=code, color=color, aliases=aliases)
        return self._with_classes((*self.classes[:index], new, *self.classes[index + 1 :]), {old.name: new.name})

    def remove_class(self, index: int) -> SampleSet:
        """Remove a class and its samples."""
        kept = tuple(sample for sample in self.samples if sample.name != self.classes[index].name)
        return replace(self, classes=(*self.classes[:index], *self.classes[index + 1 :]), samples=kept)

    def take_classes(self, legend: Legend) -> SampleSet:
        """Put the classes of ``legend`` first. No class or sample is lost.

        A class with the same name, in any letter case, becomes the legend's. Any other follows the legend's classes,
        with a new code if its own is taken.
        """
        classes, renamed = list(legend.classes), {}
        by_name = {_folded(item.name): item.name for item in legend.classes}
        for item in self.classes:
            if _folded(item.name) in by_name:
                renamed[item.name] = by_name[_folded(item.name)]
            else:
                code = _free_code((*classes, *self.classes)) if item.code in _codes(tuple(classes)) else item.code
                classes.append(LandClass(code, item.name, item.color))
        return self._with_classes(tuple(classes), renamed)

    def add_sample(self, index: int, points: Points) -> SampleSet:
        """Append a sample of the class at ``index``."""
        return replace(self, samples=(*self.samples, Sample(self.classes[index].name, points)))

    def remove_samples(self, *positions: int) -> SampleSet:
        """Remove the samples at these positions."""
        return replace(self, samples=tuple(x for position, x in enumerate(self.samples) if position not in positions))

    def _free_name(self, text: str) -> str:
        """Return a typed name on one line, after checking that no class has it."""
        name = " ".join("".join(" " if unicodedata.category(x) == "Cc" else x for x in text).split())
        if not name:
            raise MapTriageError("class_name_empty")
        if owner := next((item for item in self.classes if _folded(item.name) == _folded(name)), None):
            raise MapTriageError("class_name_taken", name=owner.name)
        return name

    def _with_classes(self, classes: tuple[LandClass, ...], renamed: dict[str, str] | None = None) -> SampleSet:
        if len(classes) > MAX_CLASSES:
            raise MapTriageError("legend_full", limit=MAX_CLASSES)
        samples = tuple(replace(x, name=(renamed or {}).get(x.name, x.name)) for x in self.samples)
        return replace(self, classes=classes, samples=samples)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _codes(classes: tuple[LandClass, ...]) -> set[int]:
    return {code for item in classes for code in (item.code, *item.aliases)}


def _free_code(classes: tuple[LandClass, ...]) -> int:
    taken = {NO_CLASS, *_codes(classes)}
    return next(code for code in count(1) if code not in taken)
