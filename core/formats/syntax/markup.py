"""XML, read without entities and written without what XML cannot hold."""

import io
import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element, ParseError, indent, iterparse, tostring

from defusedxml import DefusedXmlException
from defusedxml import ElementTree as defused

from kinegraph.core.formats import limits
from kinegraph.core.formats.source import Source

_ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\n": "&#10;", "\t": "&#9;"})


def parsed(source: Source, root_tag: str) -> Element:
    with source.explained(ParseError, LookupError, ValueError, expected="XML"):
        try:  # a DOCTYPE can only come before the first element, so the careful, slow parser stops there
            next(defused.iterparse(io.BytesIO(source.data()), ("start",), forbid_dtd=True))
        except DefusedXmlException as error:
            raise source.error(
                "it has a DOCTYPE, which can declare entities. These are never read, so delete it"
            ) from error
        depth, events = 0, iterparse(io.BytesIO(source.data()), ("start", "end"))
        for event, _ in events:
            depth += 1 if event == "start" else -1
            if depth > limits.NESTING:
                raise source.error(f"its elements are nested more than {limits.NESTING} deep")
    root: Element = events.root  # type: ignore[attr-defined]
    if root.tag != root_tag:
        raise source.error(f"its outermost element is {root.tag[:40]}, not {root_tag}")
    return root


def child(parent: Element, tag: str, text: object = None, /, **attributes: object) -> Element:
    element = Element(tag, {name: str(value) for name, value in attributes.items() if value is not None})
    element.text = None if text is None else str(text)
    parent.append(element)
    return element


class Verbatim(Element):
    """Stands in a tree for whole lines of XML, because a document's bulk is far quicker to write as text."""

    def __init__(self, lines: Iterable[str]) -> None:
        super().__init__("verbatim")
        self.lines = lines


def escaped(text: str, notes: list[str]) -> str:
    """Text as it can stand between tags, or between the double quotation marks of an attribute."""
    return _legal(text.translate(_ESCAPES), notes)


def _legal(text: str, notes: list[str]) -> str:
    text, illegal = _ILLEGAL.subn("\ufffd", text.replace("\r", "&#13;"))
    if illegal:
        notes.append("XML cannot hold control characters, so each became \ufffd.")
    return text


def serialised(root: Element, notes: list[str]) -> bytes:
    indent(root)
    text = f'<?xml version="1.0" encoding="UTF-8"?>\n{_legal(tostring(root, "unicode"), notes)}\n'
    bulks = [element.lines for element in root.iter() if isinstance(element, Verbatim)]
    file = io.BytesIO()
    for before, bulk in zip(re.split(r"(?m)^ *<verbatim />\n", text), [*bulks, ()], strict=True):
        file.write(before.encode())
        file.writelines(map(str.encode, bulk))
    return file.getvalue()
