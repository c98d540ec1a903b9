"""Command-line flags, generated from the option classes."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any, Optional

import typer

from ..option_specs import Options, Spec

Command = Callable[..., int]
_METAVARS = {int: "INTEGER", float: "NUMBER", str: "TEXT"}


def with_flags(*classes: type[Options]) -> Callable[[Command], Command]:
    """Return a decorator that gives a command ``--json`` and a flag for each option of ``classes``.

    The values arrive in the command's ``**options``. They stay text, so that the option classes check them and word the
    errors, as they do for every caller.
    """
    specs = {name: spec for options in classes for name, spec in options.specs().items()}

    def decorate(command: Command) -> Command:
        def wrapper(**values: Any) -> int:
            return command(**{name: _value(name, specs.get(name), value) for name, value in values.items()})

        own = list(inspect.signature(command, eval_str=True).parameters.values())[:-1]
        as_json = typer.Option(False, "--json", help="Write progress and the result as JSON lines.")
        flags = [_flag(name, spec) for name, spec in specs.items()] + [_keyword("as_json", bool, as_json)]
        vars(wrapper)["__signature__"] = inspect.Signature(own + flags)
        wrapper.__name__, wrapper.__doc__ = command.__name__, command.__doc__
        return wrapper

    return decorate


def _flag(name: str, spec: Spec) -> inspect.Parameter:
    flag = name.replace("_", "-")
    if spec.kind is bool:
        names = f"--{flag}/--no-{flag}" if spec.default else f"--{flag}"
        return _keyword(name, bool, typer.Option(spec.default, names, help=spec.help))
    if spec.paths:
        metavar = name.upper()
    elif spec.many:
        metavar = "LIST"
    else:
        metavar = "NAME" if spec.choices else _METAVARS[spec.kind]
    metavar = "|".join((metavar, *spec.words))
    option = typer.Option(None, f"--{flag}", help=spec.description, metavar=metavar, show_default=False)
    return _keyword(name, Optional[list[str]], option)


def _keyword(name: str, annotation: Any, default: Any) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _value(name: str, spec: Spec | None, value: Any) -> Any:
    """Reduce a flag's occurrences to one value. They add up for a list option, and otherwise the last one wins."""
    if spec is None or spec.kind is bool:
        return value
    if not value:
        return None
    if spec.paths:
        return value
    return ",".join(value) if spec.many else value[-1]
