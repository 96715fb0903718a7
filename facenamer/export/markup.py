"""XML in which users' text stays text."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring
from xml.sax.saxutils import quoteattr

DECLARATION = '<?xml version="1.0" encoding="utf-8"?>\n'
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def add(parent: Element, tag: str, text: object = None, /, **attributes: object) -> Element:
    child = SubElement(parent, tag, {key: NOT_XML.sub(" ", str(value)) for key, value in attributes.items()})
    child.text = None if text is None else NOT_XML.sub(" ", str(text))
    return child


def add_fields(parent: Element, tag: str, /, **fields: object) -> Element:
    """An element with a child for each field."""
    element = add(parent, tag)
    for name, text in fields.items():
        add(element, name, text)
    return element


def quoted(text: str) -> str:
    """As an attribute's value, with its quotes."""
    return quoteattr(NOT_XML.sub(" ", text))


def as_text(element: Element) -> str:
    indent(element)
    return f"{tostring(element, encoding='unicode')}\n"
