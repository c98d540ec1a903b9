"""Parsing XML into a small tree, without expanding entities or fetching anything."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.parsers import expat

from ..errors import MapTriageError


@dataclass
class Element:
    """An XML element, with its attributes, its children and the pieces of its own text."""

    tag: str
    attributes: dict[str, str]
    children: list[Element] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(self.pieces).strip()

    def get(self, name: str, default: str = "") -> str:
        """Return the value of an attribute or else the text of a child, since GDAL treats the two alike."""
        if name in self.attributes:
            return self.attributes[name]
        return next((child.text for child in self.children if child.tag == name), default)

    def find_all(self, tag: str) -> Iterator[Element]:
        """Yield the elements called ``tag`` at any depth, in the file's order, without looking inside them."""
        pending = self.children[::-1]
        while pending:
            element = pending.pop()
            if element.tag == tag:
                yield element
            else:
                pending += element.children[::-1]


def parse_xml(text: str, path: Path) -> Element:
    """Return a nameless element that holds the document's root. A document that declares an entity is refused."""
    stack = [Element("", {})]

    def start(tag: str, attributes: dict[str, str]) -> None:
        stack[-1].children.append(Element(tag, attributes))
        stack.append(stack[-1].children[-1])

    def refuse(*_: object) -> None:
        raise expat.ExpatError("it declares entities or attributes of its own")

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: stack.pop()
    parser.CharacterDataHandler = lambda piece: stack[-1].pieces.append(piece)
    parser.EntityDeclHandler = parser.AttlistDeclHandler = refuse
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        raise MapTriageError("bad_xml", path=path, cause=error) from error
    return stack[0]
