"""``make translations``: update the translation catalogues in ``i18n/`` from the source, and compile them."""

from __future__ import annotations

import ast
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import jinja2

from maptriage.engine import options
from maptriage.engine.messages import MESSAGES
from maptriage.engine.messages.progress_steps import STEPS
from maptriage.engine.option_specs import Options

ROOT = Path(__file__).parents[1]
CATALOGUES = sorted((ROOT / "i18n").glob("*.ts"))
_TRANSLATED = ("ui", "processing_provider", "engine/reporting")
_KEPT = re.compile(r"--\{option\}|\{\w*\}|--[a-z][a-z-]*|\*\.\w+|;;|\n")
"""The parts of a text that the code fills in, replaces or splits on, and that a translation must therefore keep."""


def sources() -> list[str]:
    """Return every text to translate: what code and templates give to ``tr``, option help, steps and messages.

    Qt's pylupdate is not used, because it skips a ``tr`` inside an f-string and cannot find the engine's texts.
    """
    found = []
    for path in sorted(path for folder in _TRANSLATED for path in (ROOT / folder).rglob("*.py")):
        calls = [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Call)]
        for call in sorted(calls, key=lambda node: (node.lineno, node.col_offset)):
            if getattr(call.func, "id", "") == "tr":
                if isinstance(text := call.args[0], ast.Constant):
                    found.append(str(text.value))
                elif ast.unparse(text) not in ("spec.help", "MESSAGES[code]", "MESSAGES[item.code]", "step"):
                    raise ValueError(f"{path}:{call.lineno}: tr needs a plain string")
    for path in sorted((ROOT / "resources" / "templates").rglob("*.html")):
        for node in jinja2.Environment(autoescape=True).parse(path.read_text("utf-8")).find_all(jinja2.nodes.Call):
            if getattr(node.node, "name", "") == "tr":
                found.append(node.args[0].as_const())
    classes = [item for item in vars(options).values() if isinstance(item, type) and issubclass(item, Options)]
    found += [spec.help for item in classes for spec in item.specs().values()]
    return list(dict.fromkeys([*found, *STEPS, *MESSAGES.values()]))


def translations(catalogue: Path) -> dict[str, str]:
    """Return a catalogue's translations by their source text."""
    messages = ElementTree.parse(catalogue).iter("message")
    return {message.findtext("source", ""): message.findtext("translation", "") for message in messages}


def faults(catalogue: Path) -> Iterator[str]:
    """Yield a line for each translation that is missing, has other placeholders than its source, or is unused."""
    known, wanted = translations(catalogue), sources()
    for text in wanted:
        if not known.get(text):
            yield f"missing: {text}"
        elif sorted(_KEPT.findall(text)) != sorted(_KEPT.findall(known[text])):
            yield f"other placeholders, flags or line breaks: {text}"
    yield from (f"no longer used: {text}" for text in known.keys() - set(wanted))


def update(catalogue: Path) -> None:
    """Rewrite a catalogue with the current source texts, keeping its translations and marking new texts unfinished."""
    known, tree = translations(catalogue), ElementTree.parse(catalogue)
    (context,) = tree.iter("context")
    for message in context.findall("message"):
        context.remove(message)
    for text in sources():
        message = ElementTree.SubElement(context, "message")
        ElementTree.SubElement(message, "source").text = text
        state = {} if known.get(text) else {"type": "unfinished"}
        ElementTree.SubElement(message, "translation", state).text = known.get(text)
        message.tail = "\n"
    catalogue.write_bytes(ElementTree.tostring(tree.getroot(), "utf-8", xml_declaration=True) + b"\n")


def compile_to(catalogue: Path, folder: Path) -> Path:
    """Compile a catalogue to a ``.qm`` file in ``folder``, and return that file's path."""
    target = folder / f"{catalogue.stem}.qm"
    subprocess.run(
        [Path(sys.executable).with_name("pyside6-lrelease"), "-silent", catalogue, "-qm", target], check=True
    )
    return target


def main() -> int:
    """Update and compile every catalogue, print its problems, and return a failing status if there are any."""
    found: list[str] = []
    for catalogue in CATALOGUES:
        update(catalogue)
        compile_to(catalogue, catalogue.parent)
        found += (f"{catalogue.name}: {fault}" for fault in faults(catalogue))
    print("\n".join(found) or "All translations are complete.")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main())
