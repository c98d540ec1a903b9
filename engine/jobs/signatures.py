"""The decorator that shows a job's options in ``help()`` and ``inspect.signature()``."""

from __future__ import annotations

import inspect
import textwrap
from collections.abc import Callable
from dataclasses import fields
from typing import Any, TypeVar

from ..option_specs import Options

Job = TypeVar("Job", bound=Callable[..., Any])


def takes_options(*classes: type[Options]) -> Callable[[Job], Job]:
    """Declare that a job's ``**options`` are the fields of ``classes``, so that each option is stated only once.

    The job's signature gets a keyword argument for each option, and its docstring gets a section that describes them.
    The function is not wrapped, so calls reach it as before.
    """
    specs = {name: spec for options in classes for name, spec in options.specs().items()}
    types = {item.name: item.type for options in classes for item in fields(options)}

    def decorate(job: Job) -> Job:
        signature = inspect.signature(job)
        own = [item for item in signature.parameters.values() if item.kind is not item.VAR_KEYWORD]
        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=spec.default, annotation=types[name])
            for name, spec in specs.items()
        ]
        vars(job)["__signature__"] = signature.replace(parameters=own + added)
        entries = [
            textwrap.fill(f"{name}: {spec.description}", 116, initial_indent=" " * 4, subsequent_indent=" " * 8)
            for name, spec in specs.items()
        ]
        job.__doc__ = "\n".join([inspect.getdoc(job) or "", "", "Keyword Args:", *entries])
        return job

    return decorate
