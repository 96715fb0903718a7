"""XML in which users' text stays text."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from facenamer.files import atomic

NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def add(parent: Element, tag: str, text: object = None, /, **attributes: object) -> Element:
    child = SubElement(parent, tag, {key: NOT_XML.sub(" ", str(value)) for key, value in attributes.items()})
    child.text = None if text is None else NOT_XML.sub(" ", str(text))
    return child


def write_xml(path: Path, root: Element) -> Path:
    indent(root)
    with atomic(path) as scratch:
        ElementTree(root).write(scratch, encoding="utf-8", xml_declaration=True)
    return path
