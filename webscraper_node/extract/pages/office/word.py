"""A Word file as HTML. mammoth converts it, once what mammoth would skip has been rewritten as ordinary text."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import mammoth
import turbohtml
from lxml import etree

from webscraper_node.extract.html.text import HEADINGS
from webscraper_node.extract.pages.document import ConvertedDocument, as_html
from webscraper_node.extract.pages.office.package import (
    RELATIONSHIP,
    PackageTooLarge,
    equation_text,
    graphic_rows,
    note_of,
    properties_of,
    related,
    xml_of,
)
from webscraper_node.extract.pages.office.symbols import as_shown

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_WRAPPERS = ("moveTo", "customXml", "fldSimple", "dir", "bdo", "ruby", "rubyBase", "smartTag")
# Deleted text, and looks that have no place in the result. mammoth's time and memory grow with the elements.
_UNWANTED = (
    *("moveFrom", "rPrChange", "pPrChange", "rFonts", "sz", "szCs", "lang", "color", "spacing", "ind", "jc"),
    *("shd", "tabs", "tcBorders", "tcW", "tcMar", "proofErr", "bookmarkStart", "bookmarkEnd", "bCs", "iCs"),
    *(
        "bidi",
        "vAlign",
        "noProof",
        "kern",
        "u",
        "cnfStyle",
        "keepNext",
        "widowControl",
        "lastRenderedPageBreak",
    ),
)
_MAX_ELEMENTS = 400_000  # of those that are left; mammoth needs about 1.5 kB for each
_HEADING_NAME = re.compile(r"heading ?([1-9])", re.I)
_CODE_NAME = re.compile(r"\bcode\b|preformatted|verbatim", re.I)
_LINK_FIELD = re.compile(r'\s*HYPERLINK\s+"([^"]*)"(?:\s+\\l\s+"([^"]*)")?')
_NUMBER = "\ufdd0"  # around the number of a list's item, on its way through mammoth
_NUMBERED = re.compile(rf"<li>{_NUMBER}(\d+){_NUMBER}|{_NUMBER}(\d+){_NUMBER}")


def read_word(main: Any) -> ConvertedDocument:
    styles: dict[str, Any] = {}
    for part in related(main, "styles"):
        for style in (root := xml_of(part)).iter(f"{_W}style"):
            styles[style.get(f"{_W}styleId")] = style
            style.set(f"{_W}type", style.get(f"{_W}type", "paragraph"))  # optional, but not to mammoth
        part.blob = etree.tostring(root)
    seen: set[Any] = set()
    elements = 0
    for part in (main, *related(main, "footnotes", "endnotes", "comments")):
        root = xml_of(part)
        _make_plain(root, part, seen)
        _join_runs(root)
        if (elements := elements + root.xpath("count(//*)")) > _MAX_ELEMENTS:
            raise PackageTooLarge(f"the text of the file has over {_MAX_ELEMENTS:,} XML elements")
        _name_blocks(root, styles)
        if part is main:
            _number(root, styles, [xml_of(each) for each in related(main, "numbering")])
        for style in root.iterfind(f".//{_W}pStyle[@tag]"):
            style.set(f"{_W}val", style.get("tag"))
        part.blob = etree.tostring(root)
    main.package.save(file := io.BytesIO())
    blocks = [f"p.{tag} => {tag}:fresh" for tag in (*HEADINGS, "p")] + ["p.pre => pre:separator('\\n')"]
    html = mammoth.convert_to_html(
        file,
        style_map="\n".join([*blocks, "comment-reference => sup"]),
        include_embedded_style_map=False,
    ).value
    html = _NUMBERED.sub(lambda item: f'<li value="{item[1]}">' if item[1] else f"{item[2]}. ", html)
    title, metadata = properties_of(main)
    return ConvertedDocument(title, _tidied(html) + "".join(_margins(main)), metadata, note_of(main), False)


def _make_plain(root: Any, part: Any, seen: set[Any]) -> None:
    for fonts in root.iterfind(f".//{_W}r/{_W}rPr/{_W}rFonts"):
        for text in fonts.getparent().itersiblings(f"{_W}t"):
            text.text = as_shown(text.text or "", fonts.get(f"{_W}ascii"))
    for skipped in root.findall(f".//{_W}tr/{_W}trPr/{_W}gridBefore"):  # a row may start in a later column
        if int(count := skipped.get(f"{_W}val", "0")) > 0:
            (span := _element("gridSpan")).set(f"{_W}val", count)
            skipped.getparent().addnext(_element("tc", _element("tcPr", span)))
    etree.strip_elements(root, *(_W + name for name in _UNWANTED))
    etree.strip_elements(root, "{*}blip", "{*}imagedata")
    for link in root.iter(f"{_W}hyperlink"):
        if link.get(f"{RELATIONSHIP}id") not in part.rels:
            link.attrib.pop(f"{RELATIONSHIP}id", None)
    for field in root.iter(f"{_W}instrText"):  # mammoth would take its switches for a part of the URL
        if link := _LINK_FIELD.match(field.text or ""):
            field.text = f'HYPERLINK "{link[1]}#{link[2]}"' if link[2] else f'HYPERLINK "{link[1]}"'
    for versions in list(root.iter("{*}AlternateContent")):  # the same thing, for newer and older programs
        del versions[1:]
    for reading in root.iter(f"{_W}rt"):
        reading[:] = [_run(f"({_text(reading)})")]
    etree.strip_tags(
        root, "{*}AlternateContent", "{*}Choice", "{*}Fallback", f"{_W}rt", *(_W + n for n in _WRAPPERS)
    )
    for equation in list(root.iter("{*}oMath")):
        equation.getparent().replace(equation, _run(equation_text(equation)))
    etree.strip_tags(root, "{*}oMathPara")
    for holder in reversed(list(root.iter(f"{_W}txbxContent", "{*}graphicData", "{*}textpath"))):
        rows = [[holder.get("string")]] if holder.get("string") else graphic_rows(holder, part, seen)
        blocks = list(holder) if holder.tag == f"{_W}txbxContent" else list(_blocks(list(rows)))
        for anchor in list(holder.iterancestors(f"{_W}p"))[:1]:
            for block in reversed(blocks):
                anchor.addnext(block)
    for reference in list(
        root.iter(*(f"{_W}{kind}Reference" for kind in ("footnote", "endnote", "comment")))
    ):
        if (key := (reference.tag, reference.get(f"{_W}id"))) in seen:  # mammoth would repeat the note
            reference.getparent().remove(reference)
        seen.add(key)


def _join_runs(root: Any) -> None:
    """Word starts a new run at each edit, though the text looks the same."""
    for properties in list(root.iter(f"{_W}rPr", f"{_W}tcPr")):
        if not len(properties):
            properties.getparent().remove(properties)

    def is_plain(element: Any) -> bool:
        return bool(element.tag == f"{_W}r" and len(element) == 1 and element[0].tag == f"{_W}t")

    for paragraph in list(root.iter(f"{_W}p")):
        for first, *rest in [list(runs) for plain, runs in groupby(paragraph, is_plain) if plain]:
            first[0].text = "".join(run[0].text or "" for run in (first, *rest))
            for run in rest:
                paragraph.remove(run)


def _inherited(paragraph: Any, styles: dict[str, Any]) -> Iterator[Any]:
    """The paragraph, its style, and the styles that this is based on."""
    yield paragraph
    name = _value(paragraph, "pPr/pStyle")
    for _ in range(20):  # they may form a circle
        if (style := styles.get(name or "")) is None:
            return
        yield style
        name = _value(style, "basedOn")


def _name_blocks(root: Any, styles: dict[str, Any]) -> None:
    """mammoth knows a heading only by the usual name of its style, and not by its level in the outline."""
    for paragraph in root.iter(f"{_W}p"):
        if tag := _tag_of(paragraph, styles):
            style = paragraph.find(f"{_W}pPr/{_W}pStyle")
            if style is None:
                style = etree.SubElement(paragraph.find(f"{_W}pPr"), f"{_W}pStyle")
            style.set("tag", tag)


def _tag_of(paragraph: Any, styles: dict[str, Any]) -> str | None:
    is_in_cell = paragraph.getparent().tag == f"{_W}tc"  # there, a heading would undo the table
    for each in _inherited(paragraph, styles):
        name = _value(each, "name") or ""
        named, level = _HEADING_NAME.fullmatch(name), _value(each, "pPr/outlineLvl")
        if level == "9":  # body text
            return None
        if named or level or name.lower() == "title":
            return "p" if is_in_cell else f"h{min(6, int(named[1]) if named else int(level or 0) + 1)}"
        if _CODE_NAME.search(name):
            return None if is_in_cell else "pre"
    return None


def _number(root: Any, styles: dict[str, Any], numberings: list[Any]) -> None:
    """Word counts as it draws. mammoth starts each run of items at 1, and gives headings no numbers."""
    schemes = {s.get(f"{_W}abstractNumId"): s for each in numberings for s in each.iter(f"{_W}abstractNum")}
    lists = {num.get(f"{_W}numId"): num for each in numberings for num in each.iter(f"{_W}num")}
    counts: dict[Any, dict[int, int]] = {}
    uses: Counter[Any] = Counter()
    for paragraph in root.iter(f"{_W}p"):
        chain = list(_inherited(paragraph, styles))
        name, depth = (
            next(filter(None, (_value(e, f"pPr/numPr/{n}") for e in chain)), "0") for n in ("numId", "ilvl")
        )
        if (own := lists.get(name)) is None or (scheme := schemes.get(_value(own, "abstractNumId"))) is None:
            continue
        levels = {
            int(level.get(f"{_W}ilvl")): level for level in (*scheme.iter(f"{_W}lvl"), *own.iter(f"{_W}lvl"))
        }
        if (at := int(depth)) not in levels or _value(levels[at], "numFmt") in ("bullet", "none"):
            continue
        starts = {each: int(_value(level, "start") or 1) for each, level in levels.items()}
        count = counts[scheme] = {each: n for each, n in counts.get(scheme, {}).items() if each <= at}
        restart = own.find(f"{_W}lvlOverride[@{_W}ilvl='{at}']/{_W}startOverride")
        uses[name, at] += 1
        is_restarted = restart is not None and uses[name, at] == 1
        count[at] = int(restart.get(f"{_W}val")) if is_restarted else count.get(at, starts[at] - 1) + 1
        label = (_value(levels[at], "lvlText") or "")[:100]
        for each, level in levels.items():
            label = label.replace(
                f"%{each + 1}", _spelled(count.get(each, starts[each]), _value(level, "numFmt"))
            )
        style = paragraph.find(f"{_W}pPr/{_W}pStyle")
        is_heading = style is not None and style.get("tag")
        if not _text(paragraph).strip():
            continue
        if is_heading or label.rstrip(".)") != str(count[at]) or paragraph.getparent().tag == f"{_W}tc":
            paragraph.insert(1, _run(f"{label} "))  # such as "2.1" or "(a)", which an HTML list cannot say
            _unlist(paragraph)
        else:
            paragraph.insert(1, _run(f"{_NUMBER}{count[at]}{_NUMBER}"))


def _unlist(paragraph: Any) -> None:
    for properties in paragraph.iterfind(f"{_W}pPr"):
        etree.strip_elements(properties, f"{_W}numPr")
        if (style := properties.find(f"{_W}pStyle")) is not None:
            style.set("tag", style.get("tag") or "p")


def _spelled(number: int, form: str | None) -> str:
    text = str(number)
    if form in ("lowerLetter", "upperLetter") and 0 < number < 260:
        text = chr(ord("a") + (number - 1) % 26) * ((number - 1) // 26 + 1)
    elif form in ("lowerRoman", "upperRoman") and 0 < number < 40:
        text = (
            "x" * (number // 10) + ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")[number % 10]
        )
    return text.upper() if form in ("upperLetter", "upperRoman") else text


def _tidied(html: str) -> str:
    document = turbohtml.parse(html)
    for link in document.select('a[href^="#"]'):  # places in the file have no URL
        if link.text == "↑":
            link.extract()
        else:
            link.tag = "span"
    for item in document.select("ol > li[value]:first-child"):
        if (owner := item.closest("ol")) is not None:
            owner.attrs["start"] = item.attr("value") or "1"
    return document.html


def _margins(main: Any) -> Iterator[str]:
    """Each text of the headers and footers, once."""
    texts: dict[str, None] = {}
    for part in related(main, "header", "footer"):
        _make_plain(root := xml_of(part), part, set())
        texts |= dict.fromkeys(_text(paragraph).strip() for paragraph in root.iter(f"{_W}p"))
    return (f'<p class="margin">{as_html(text)}</p>' for text in texts if any(map(str.isalpha, text)))


def _blocks(rows: list[list[str]]) -> Iterator[Any]:
    for is_table, run in groupby(rows, lambda row: len(row) > 1):
        if is_table:
            yield _element(
                "tbl",
                *(_element("tr", *(_element("tc", _element("p", _run(t))) for t in row)) for row in run),
            )
        else:
            yield from (_element("p", _run(text)) for (text,) in run)


def _element(name: str, *children: Any) -> Any:
    (element := etree.Element(_W + name)).extend(children)
    return element


def _run(text: str) -> Any:
    (holder := _element("t")).text = text
    return _element("r", holder)


def _text(element: Any) -> str:
    pieces = element.iter(f"{_W}t", f"{_W}tab", f"{_W}br")
    return "".join(piece.text or "" if piece.tag == f"{_W}t" else " " for piece in pieces)


def _value(element: Any, path: str) -> str | None:
    found = element.find("/".join(_W + name for name in path.split("/")))
    return None if found is None else str(found.get(f"{_W}val", ""))
