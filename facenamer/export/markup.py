"""XML in which users' text stays text."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring
from xml.sax.saxutils import quoteattr

from facenamer.support.files import write_text

DECLARATION = '<?xml version="1.0" encoding="utf-8"?>\n'
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def add(parent: Element, tag: str, text: object = None, /, **attributes: object) -> Element:
    child = SubElement(parent, tag, {key: NOT_XML.sub(" ", str(value)) for key, value in attributes.items()})
    child.text = None if text is None else NOT_XML.sub(" ", str(text))
    return child


def quoted(text: str) -> str:
    """As an attribute's value, with its quotes."""
    return quoteattr(NOT_XML.sub(" ", text))


def as_text(element: Element) -> str:
    indent(element)
    return f"{tostring(element, encoding='unicode')}\n"


def write_xml(path: Path, root: Element) -> Path:
    write_text(path, DECLARATION + as_text(root))
    return path
