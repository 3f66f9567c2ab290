"""XMP sidecars that give photo managers the event as a keyword, and stars for highlights."""

import re
from collections.abc import Sequence
from functools import lru_cache
from xml.dom.minidom import Document, Element
from xml.parsers.expat import ExpatError

from defusedxml import minidom

HIGHLIGHT_STARS = 4  # five is left for the user's own favourites
PARENT_KEYWORD = "Events"

_NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
}
_DARKTABLE = "http://darktable.sf.net/"
_RDF = _NAMESPACES["rdf"]
_EMPTY = (
    f'<x:xmpmeta xmlns:x="adobe:ns:meta/">\n<rdf:RDF xmlns:rdf="{_RDF}">\n</rdf:RDF>\n</x:xmpmeta>'
).encode()
# What XML cannot hold, and the bar that separates the levels of a keyword.
_NOT_IN_KEYWORDS = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff|]")


@lru_cache(maxsize=8)  # the photos of one event mostly get the same sidecar
def sidecar(
    own: bytes | None,
    keywords: tuple[str, ...],
    *,
    stars: int,
    highlight: bool,
    upright: bool = False,
) -> bytes:
    """The photo's `own` sidecar, if it has one, with keywords and a rating added.

    `stars` is the user's rating, which wins. `upright` is for a picture that has been turned,
    and must not be turned again. Raises ValueError if `own` is not XMP.
    """
    try:
        packet = _Packet(minidom.parseString(own or _EMPTY, forbid_dtd=True))
        for keyword in filter(None, (_NOT_IN_KEYWORDS.sub(" ", k).strip() for k in keywords)):
            packet.add_to_bag("dc", "subject", keyword)
            packet.add_to_bag("lr", "hierarchicalSubject", f"{PARENT_KEYWORD}|{keyword}")
        if stars or highlight:
            packet.rate(stars or HIGHLIGHT_STARS)
        if upright:
            packet.take("http://ns.adobe.com/tiff/1.0/", "Orientation")
        return packet.encode()
    except (ExpatError, LookupError, RecursionError) as error:
        raise ValueError(str(error)) from error


class _Packet:
    def __init__(self, document: Document) -> None:
        roots = document.getElementsByTagNameNS(_RDF, "RDF")
        if not roots:
            raise ValueError("it holds no XMP")
        self._document = document
        self._root = roots[0]
        # Only the top level describes the photo: a face region can hold the same properties.
        self._descriptions = _children([self._root], _RDF, "Description")
        self._added: Element | None = None

    def add_to_bag(self, prefix: str, name: str, text: str) -> None:
        namespace = _NAMESPACES[prefix]
        found = _children(self._descriptions, namespace, name)
        bags = _children(found, _RDF, "Bag") + _children(found, _RDF, "Seq")
        if bags:
            bag = bags[0]
        else:
            lone = self.take(namespace, name)
            bag = self._append(self._append(self._description(), prefix, name), "rdf", "Bag")
            for value in lone:
                self._append(bag, "rdf", "li", value)
        if text not in map(_text, _children([bag], _RDF, "li")):
            self._append(bag, "rdf", "li", text)

    def rate(self, stars: int) -> None:
        given = [value for value in self.take(_NAMESPACES["xmp"], "Rating") if value.strip("0.")]
        if given == ["1"] and self._mentions(_DARKTABLE):  # which gives it on import
            given = []
        self._append(self._description(), "xmp", "Rating", given[0] if given else str(stars))

    def encode(self) -> bytes:
        return "".join(f"{node.toxml()}\n" for node in self._document.childNodes).encode()

    def take(self, namespace: str, name: str) -> list[str]:
        """Remove a simple property, which may be an attribute or an element; its values."""
        values = []
        for description in self._descriptions:
            if description.hasAttributeNS(namespace, name):
                values.append(description.getAttributeNS(namespace, name).strip())
                description.removeAttributeNS(namespace, name)
            for element in _children([description], namespace, name):
                values.append(_text(element))
                description.removeChild(element)
        return [value for value in values if value]

    def _mentions(self, namespace: str) -> bool:
        keys = (key for each in self._descriptions for key in each.attributes.keysNS())
        elements = self._root.getElementsByTagNameNS(namespace, "*")
        return bool(elements) or any(key[0] == namespace for key in keys)

    def _description(self) -> Element:
        if self._added is None:
            about = (
                self._descriptions[0].getAttributeNS(_RDF, "about") if self._descriptions else ""
            )
            self._added = self._append(self._root, "rdf", "Description")
            self._descriptions.append(self._added)
            self._added.setAttributeNS(_RDF, "rdf:about", about)
            for prefix, namespace in _NAMESPACES.items():
                self._added.setAttribute(f"xmlns:{prefix}", namespace)
        return self._added

    def _append(self, parent: Element, prefix: str, name: str, text: str = "") -> Element:
        element = self._document.createElementNS(_NAMESPACES[prefix], f"{prefix}:{name}")
        if parent.namespaceURI == _RDF and parent.prefix != "rdf":
            element.setAttribute("xmlns:rdf", _RDF)
        if text:
            element.appendChild(self._document.createTextNode(text))
        parent.appendChild(element)
        parent.appendChild(self._document.createTextNode("\n"))
        return element


def _children(parents: Sequence[Element], namespace: str, name: str) -> list[Element]:
    return [
        node
        for parent in parents
        for node in parent.childNodes
        if isinstance(node, Element) and (node.namespaceURI, node.localName) == (namespace, name)
    ]


def _text(element: Element) -> str:
    return "".join(node.nodeValue or "" for node in element.childNodes).strip()
