"""One of Word's equations (Office Math, ECMA-376 part 1, 22.1) as a line of text."""

from lxml import etree

_M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
# What comes before each part that is set apart by its place alone.
_SIGNS = {"num": "", "den": "/", "sub": "_", "sup": "^", "lim": "_", "deg": "^"}


def as_line(element: etree._Element) -> str:
    name = etree.QName(element).localname
    if name == "t":
        return str(element.text or "")
    children = [each for each in element.iterchildren(etree.Element) if not each.tag.endswith("Pr")]
    parts = [as_line(child) for child in children]
    text = "".join(parts)

    def setting(key: str, default: str) -> str:
        found = element.find(f"{_M}{name}Pr/{_M}{key}")
        return default if found is None else str(found.get(f"{_M}val", default))

    match name:
        case "d":
            inside = setting("sepChr", "|").join(parts)
            return setting("begChr", "(") + inside + setting("endChr", ")")
        case "f":
            return f"({text})"
        case "rad" if parts:
            return f"√{''.join(parts[:-1])}({parts[-1]})"
        case "nary":
            return f"{setting('chr', '∫')}{''.join(parts[:-1])} {''.join(parts[-1:])}"
        case "acc":
            return text + setting("chr", "^").replace("^", "\u0302")
        case "bar":
            return text + "\u0305"
        case "func" | "mr":
            return " ".join(parts)
        case "m" | "eqArr":
            return "; ".join(parts)
    if name in _SIGNS and text:
        return _SIGNS[name] + (text if len(text) == 1 or text.isdigit() else f"({text})")
    return text
