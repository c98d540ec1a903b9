"""The declaration of an option, and the parsing and validation of its values."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from .errors import MapTriageError


@dataclass(frozen=True)
class Spec:
    """The declaration of one option.

    Attributes:
        default: The value when none is given. A tuple means that the option holds any number of values.
        help: What the option does, in one or two sentences.
        kind: The type of one value.
        limits: The least and the greatest number allowed, or None for any.
        choices: The texts allowed, or none for free text.
        step: An integer value must be a multiple of this.
        words: Words that may be given in place of a number, such as ``native``.
        paths: Whether the values are paths, which are not split at commas.
        added: Whether the option came after its job was released. At its default, it is then left out of signatures and
            stored settings, so that outputs of earlier releases still count as up to date.
    """

    default: Any
    help: str
    kind: type
    limits: tuple[float, float] | None
    choices: tuple[str, ...]
    step: int
    words: tuple[str, ...]
    paths: bool = False
    added: bool = False

    @property
    def many(self) -> bool:
        """Whether the option holds a list of values."""
        return isinstance(self.default, tuple)

    @property
    def description(self) -> str:
        """The help text, followed by the choices and the default where there are any."""
        text = self.help
        if self.choices:
            text += f" {'Any' if self.many else 'One'} of: {', '.join(self.choices)}."
        if self.kind is not bool and self.default not in (None, (), ""):
            text += f" Default: {self.default}."
        return text

    def parse(self, name: str, value: Any) -> Any:
        """Return the value in its proper type. ``None`` means the default, and a list may come as ``"1,2,3"``."""
        if value is None:
            return self.default
        flag = name.replace("_", "-")
        if not self.many:
            return self._parse_one(flag, value)
        if isinstance(value, Mapping):
            items: Iterable[Any] = [f"{key}={entry}" for key, entry in value.items()]
        elif isinstance(value, Iterable) and not isinstance(value, str):
            items = value
        elif self.paths:
            items = [value]
        else:
            # Free text, such as a name, may hold spaces.
            separators = r"\s*[,;]\s*" if self.kind is str and not self.choices else r"[,;\s]"
            items = re.split(separators, str(value).strip())
        return tuple(self._parse_one(flag, item) for item in items if item != "")

    def _parse_one(self, flag: str, value: Any) -> Any:
        if self.kind is bool:
            if value not in (True, False):
                raise MapTriageError("option_flag", option=flag, value=value)
            return bool(value)
        if _plain(str(value)) in self.words:
            return _plain(str(value))
        if self.kind is not str:
            return self._parse_number(flag, value)
        if not self.choices:
            return os.fspath(value)
        for choice in self.choices:
            if _plain(choice) == _plain(str(value)):
                return choice
        raise MapTriageError("option_choice", option=flag, value=value, choices=", ".join(self.choices))

    def _parse_number(self, flag: str, value: Any) -> Any:
        try:
            number = float(value)
        except (TypeError, ValueError, OverflowError):
            raise MapTriageError("option_number", option=flag, value=value) from None
        if self.limits and not self.limits[0] <= number <= self.limits[1]:
            raise MapTriageError("option_range", option=flag, value=value, low=self.limits[0], high=self.limits[1])
        if self.kind is int and not number.is_integer():
            raise MapTriageError("option_integer", option=flag, value=value)
        if self.kind is int and number % self.step:
            raise MapTriageError("option_multiple", option=flag, value=value, step=self.step)
        return self.kind(number)


def _plain(choice: str) -> str:
    """Normalise a choice's spelling: ``U-Net`` is ``unet`` and ``DeepLabV3+`` is ``deeplabv3plus``."""
    return re.sub(r"[-_\s]", "", choice.lower().replace("+", "plus"))


def option(
    default: Any,
    help: str,
    kind: type | None = None,
    limits: tuple[float, float] | None = None,
    choices: tuple[str, ...] = (),
    step: int = 1,
    words: tuple[str, ...] = (),
    added: bool = False,
) -> Any:
    """Declare an option as a dataclass field. ``Spec`` describes the arguments; ``kind`` defaults to the default's."""
    spec = Spec(default, help, kind or type(default), limits, choices, step, words, added=added)
    return field(default=default, metadata={"spec": spec})


def paths_option(help: str) -> Any:
    """Declare an option that takes one path or several, as a dataclass field."""
    return field(default=(), metadata={"spec": Spec((), help, str, None, (), 1, (), paths=True)})


@dataclass(frozen=True)
class Options:
    """The base class of a job's options. It parses and checks every value when an instance is made."""

    def __post_init__(self) -> None:
        for name, spec in self.specs().items():
            object.__setattr__(self, name, spec.parse(name, getattr(self, name)))
        self.check()

    def check(self) -> None:
        """Refuse values that are valid alone but not together."""

    @classmethod
    def specs(cls) -> dict[str, Spec]:
        """Return each option's declaration by its name."""
        return {item.name: item.metadata["spec"] for item in fields(cls)}

    @classmethod
    def own(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        """Return those of ``values`` that are options of this class."""
        return {name: values[name] for name in cls.specs() if name in values}

    def without(self, *names: str) -> dict[str, Any]:
        """Return the values by name, except for ``names`` and for ``added`` options that are at their default."""
        unset = [name for name, spec in self.specs().items() if spec.added and getattr(self, name) == spec.default]
        return {name: getattr(self, name) for name in self.specs() if name not in (*names, *unset)}
