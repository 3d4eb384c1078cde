"""XML, read without entities and written without what XML cannot hold."""

import io
import re
from xml.etree.ElementTree import Element, ParseError, indent, tostring

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from kinegraph.core.formats import limits
from kinegraph.core.formats.source import Source

_ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def parsed(source: Source, root_tag: str) -> Element:
    depth = 0
    with source.explained(ParseError, LookupError, ValueError, expected="XML"):
        try:
            events = iterparse(io.BytesIO(source.data()), ("start", "end"), forbid_dtd=True)
            for event, _ in events:
                depth += 1 if event == "start" else -1
                if depth > limits.NESTING:
                    raise source.error(f"its elements are nested more than {limits.NESTING} deep")
        except DefusedXmlException as error:
            raise source.error(
                "it has a DOCTYPE, which can declare entities. These are never read"
            ) from error
    root: Element = events.root
    if root.tag != root_tag:
        raise source.error(f"its outermost element is {root.tag[:40]}, not {root_tag}")
    return root


def child(parent: Element, tag: str, text: object = None, /, **attributes: object) -> Element:
    element = Element(tag, {name: str(value) for name, value in attributes.items() if value is not None})
    element.text = None if text is None else str(text)
    parent.append(element)
    return element


def serialised(root: Element, notes: list[str]) -> bytes:
    indent(root)
    text, illegal = _ILLEGAL.subn("\ufffd", tostring(root, "unicode").replace("\r", "&#13;"))
    if illegal:
        notes.append("XML cannot hold control characters, so each became \ufffd.")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()
