"""Describes the engine's public interface as plain data, without help texts and without the paths of modules."""

import dataclasses
import inspect
import io
import json
import re
import string
import typing
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import typer

from maptriage import engine
from maptriage.engine import options
from maptriage.engine.cli import main
from maptriage.engine.messages import MESSAGES

OPTION_CLASSES = {
    "apply": [options.ApplyOptions],
    "audit": [options.AuditOptions],
    "calibrate": [options.CalibrateOptions],
    "check": [options.CheckOptions],
    "estimate": [options.TextOptions],
    "evaluate": [options.EvaluateOptions],
    "import_model": [options.ImportOptions],
    "queue": [options.MapQueueOptions],
    "reassign": [options.ReassignOptions],
    "reopen": [options.ReopenOptions],
    "report": [options.ReportOptions],
    "run": [options.SegmentOptions, options.QueueOptions],
    "segment": [options.SegmentOptions],
    "simulate": [options.SimulateOptions],
    "split": [options.SplitOptions],
    "teach": [options.TeachOptions],
    "train": [options.TrainOptions],
}


def python_names():
    """Describe each name in ``maptriage.engine.__all__``."""
    found = {}
    for name in engine.__all__:
        item = getattr(engine, name)
        found[name] = _class(item) if inspect.isclass(item) else describe_function(item, option_specs(name))
    return found


def option_specs(job):
    """Give the declaration of each option of a job, by name."""
    return {name: spec for kind in OPTION_CLASSES.get(job, []) for name, spec in kind.specs().items()}


def describe_function(function, specs):
    """Describe a function alike whether its signature lists the options in ``specs`` or takes them as ``**options``."""
    parameters = [item for item in inspect.signature(function).parameters.values() if item.name != "self"]
    named = [item for item in parameters if item.kind not in (item.VAR_POSITIONAL, item.VAR_KEYWORD)]
    keywords = {
        item.name: {} if item.default is item.empty else {"default": repr(item.default)}
        for item in named
        if item.kind is not item.POSITIONAL_ONLY
    }
    takes_any = any(item.kind is item.VAR_KEYWORD for item in parameters)
    for name, spec in specs.items():
        if name in keywords or takes_any:
            # An option that is None takes its declared default.
            stated = keywords.get(name, {}).get("default", "None")
            keywords[name] = {"default": repr(spec.default) if stated == "None" else stated}
            accepted = {"choices": spec.choices, "words": spec.words, "limits": spec.limits}
            keywords[name].update({key: list(values) for key, values in accepted.items() if values})
            if spec.kind in (int, float):
                keywords[name].setdefault("limits", None)
    return {
        "positional": [item.name for item in named if item.kind is not item.KEYWORD_ONLY],
        "required": [item.name for item in named if item.default is item.empty],
        "keywords": keywords,
        "returns": _returned_fields(function),
    }


def _class(kind):
    methods = inspect.getmembers(kind, inspect.isfunction)
    return {
        "is_exception": issubclass(kind, Exception),
        "methods": {name: describe_function(x, {}) for name, x in methods if name == "__init__" or name[0] != "_"},
    }


def _returned_fields(function):
    """Only the return annotation is evaluated, since the others may name what is imported for type checkers alone."""
    annotation = inspect.signature(function).return_annotation
    holder = SimpleNamespace(__annotations__={"return": annotation})
    return _fields(_hints(holder, inspect.unwrap(function).__globals__)["return"])


def _hints(item, namespace=None):
    """Evaluate annotations. A class that is imported for type checkers alone is looked for in the engine's files."""
    folder, found = Path(engine.__file__).parent, {}
    while True:
        try:
            return typing.get_type_hints(item, namespace, found)
        except NameError as error:
            definition = re.compile(rf"^class {error.name}\b", re.MULTILINE)
            (path,) = (x for x in folder.rglob("*.py") if definition.search(x.read_text(encoding="utf-8")))
            module = ".".join((engine.__name__, *path.relative_to(folder).with_suffix("").parts))
            found[error.name] = getattr(import_module(module), error.name)


def _fields(annotation):
    """Give the fields of the dataclass that an annotation names or contains, each with its own fields."""
    if dataclasses.is_dataclass(annotation):
        hints = _hints(annotation)
        return {item.name: _fields(hints[item.name]) for item in dataclasses.fields(annotation)}
    return {name: inner for part in typing.get_args(annotation) for name, inner in _fields(part).items()}


def record_fields():
    """Give the order of the fields of the records that ``Review`` returns."""
    methods = {"Unit": "units", "AuditPoint": "points", "Decision": "decisions", "Conflict": "conflicts"}
    return {name: list(_returned_fields(getattr(engine.Review, x))) for name, x in methods.items()}


def commands():
    """Describe each command of the application that ``main`` starts."""
    with mock.patch.object(typer.Typer, "__call__", autospec=True, return_value=0) as start:
        main(["--help"])
    group = typer.main.get_command(start.call_args.args[0])
    return {name: _command(name, command) for name, command in {"maptriage": group, **group.commands}.items()}


def _command(name, command):
    arguments = [item for item in command.params if item.param_type_name == "argument"]
    flags = {
        flag: {"takes_value": not item.is_flag, "repeatable": item.multiple, "default": repr(item.default)}
        for item in command.params
        if item not in arguments
        for flag in (*item.opts, *item.secondary_opts)
    }
    required = [item for item in command.params if item.required]
    needed = [word for item in required for word in (["x"] if item in arguments else [item.opts[0], "x"])]
    for option, spec in option_specs(name.replace("-", "_")).items():
        if (flag := "--" + option.replace("_", "-")) in flags:
            flags[flag]["default"] = repr(spec.default)
            if spec.choices:
                flags[flag]["choices"] = _offered_choices([name, *needed, flag])
    return {
        "arguments": [f"{item.name}..." if item.nargs == -1 else item.name for item in arguments],
        "required": [item.opts[0] for item in required],
        "flags": flags,
    }


def _offered_choices(words):
    """Give a flag a wrong value, and read its choices from the error."""
    with redirect_stdout(io.StringIO()) as output:
        main([*words, "?", "--json"])
    return json.loads(output.getvalue().splitlines()[-1])["params"]["choices"].split(", ")


def messages():
    """Give the placeholders of each message, by its code."""
    return {
        code: {name: True for _, name, _, _ in string.Formatter().parse(text) if name}
        for code, text in MESSAGES.items()
    }


class _Interrupting(io.StringIO):
    """An output at whose first line the user presses Ctrl-C."""

    def write(self, text):
        raise KeyboardInterrupt


def exit_statuses(release, scratch):
    """Bring about each outcome of a command, with the model and a photo in the folder ``release``."""
    (scratch / "broken.tif").write_text("This is no raster.")
    photo, broken = release / "tiles" / "west.tif", scratch / "broken.tif"
    segment = ["segment", "--model", release / "model", "--passes", "0", "--device", "cpu", "--json", "--out"]
    cases = {
        "success": [*segment, scratch / "all", photo],
        "some_sheets_failed": [*segment, scratch / "some", photo, broken],
        "bad_input": [*segment, scratch / "none", broken],
        "bad_usage": ["segment", "--no-such-flag", "--json"],
        "interrupted": [*segment, scratch / "interrupted", photo],
    }
    statuses = {}
    for name, words in cases.items():
        with redirect_stdout(_Interrupting() if name == "interrupted" else io.StringIO()):
            statuses[name] = main([str(word) for word in words])
    return statuses


PARTS = {"python": python_names, "records": record_fields, "commands": commands, "messages": messages}
