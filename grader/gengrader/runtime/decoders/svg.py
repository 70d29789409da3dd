"""SVG, by resvg, which runs no script and fetches no URL."""

import io
import re

import resvg
from lxml import etree
from PIL import Image

from gengrader.runtime.decoders import fonts
from gengrader.runtime.decoders.pages import on_paper, stacked
from gengrader.runtime.decoders.worker import Decoded
from gengrader.sandbox.documents.protocol import SHOWN_SIDE

_START = re.compile(rb"[\xef\xbb\xbf\xff\xfe\0\s]*<")
_NAMESPACE = "{http://www.w3.org/2000/svg}"
_LINKS = ("href", "{http://www.w3.org/1999/xlink}href")
# resvg leaves out text whose font it lacks. A letter that this font lacks comes from the other.
_ONE_FONT = f"* {{ font-family: '{fonts.LATIN_FAMILY}' !important }}"

_OPTIONS = resvg.usvg.Options.default()
_OPTIONS.load_font_data(fonts.LATIN)
_OPTIONS.load_font_data(fonts.KOREAN)


def is_xml(data: bytes) -> bool:
    return bool(_START.match(data))


def decode(data: bytes) -> Decoded:
    root = etree.fromstring(data, etree.XMLParser(resolve_entities="internal"))
    has_links = _unlink_pictures(root)
    has_html = any(
        each.getparent().tag != f"{_NAMESPACE}switch" for each in root.iter("{*}foreignObject")
    )
    for element in root.iter(etree.Element):  # An element's own style would outrank the sheet.
        if "font" in (style := element.get("style", "")):
            element.set("style", f"{style}; font-family: '{fonts.LATIN_FAMILY}'")
    etree.SubElement(root, root.tag.removesuffix("svg") + "style").text = _ONE_FONT
    tree = resvg.usvg.Tree.from_str(etree.tostring(root, encoding="unicode"), _OPTIONS)
    scale = SHOWN_SIDE / max(tree.int_size())
    width, height = (max(1, round(length * scale)) for length in tree.int_size())
    png = resvg.render(tree, (scale, 0, 0, 0, scale, 0), bg_size=(width, height))
    picture = Image.open(io.BytesIO(png), formats=["PNG"])
    return stacked([on_paper(picture, SHOWN_SIDE)], partial=has_links or has_html)


def _unlink_pictures(root: etree._Element) -> bool:
    """resvg would open the files that they name. Were there any?"""
    had_links = False
    for picture in root.iter("{*}image", "{*}feImage"):
        for name in _LINKS:
            if not picture.get(name, "#").startswith(("#", "data:")):
                del picture.attrib[name]
                had_links = True
    return had_links
