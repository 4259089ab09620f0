"""Each formula of a page once, as TeX between dollar signs, whatever markup drew it."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from turbohtml import Document, Element, Node, Text, parse

from webscraper_node.extract.html.lookup import every
from webscraper_node.extract.pages.cleaning.mathml import tex_of

TEX = "tex"  # the tag around a formula, whose text no Markdown engine may escape

# These hold a formula several times: as MathML, and as a picture or as styled letters.
_COPIES = ".katex, mjx-container, .mwe-math-element"
_DISPLAYED = ".katex-display, mjx-container[display=true], math[display=block], math[mode=display]"
_SOURCE = "annotation[encoding*=tex i]:not([encoding^=text i])"
_HOLDERS = ("span[class*=math]", "div:is(.math, .arithmatex)")
_HOLDER_CLASS = re.compile(r"(?:^|\s)(?:math|arithmatex|mathjax)(?![a-z])", re.IGNORECASE)
_PICTURES = "img:is(.math, .latex, .tex, [class*=mwe-math], [src*='/latex.'])[alt]"
_LOADS_TYPESETTER = "script:is([src*=mathjax i], [src*=katex i], [type*=mathjax])"
_DELIMITED = re.compile(
    r"\$\$(?P<display>[^$]+)\$\$|\\\[(?P<bracketed>(?:(?!\\\[).)+?)\\\]|\\\((?P<inline>(?:(?!\\\().)+?)\\\)"
    r"|(?P<environment>\\begin\{(?P<name>(?:equation|align|alignat|gather|multline|eqnarray|[pbv]?matrix|cases)\*?)\}(?:(?!\\begin\{(?P=name)\}).)+?\\end\{(?P=name)\})"
    r"|\$(?P<dollars>[^\s$](?:[^$]*[^\s$])?)\$(?!\d)",
    re.DOTALL,
)
_STYLE_WRAPPER = re.compile(
    r"\{\\(?:display|text)style\s(.*)\}", re.DOTALL
)  # Wikipedia's, around every formula
_COMMENT = re.compile(r"(?<!\\)%.*\n")
_READ_AS_MARKUP = re.compile(r"<(?=[a-zA-Z/!?])|\](?=\()|`(?=`)")


class _Formula(NamedTuple):
    holder: Element
    tex: str
    is_displayed: bool


def write_formulas(document: Document) -> None:
    """Before `remove_invisible`, as the source of a formula is in a script or is hidden."""
    has_typesetter = document.select_one(_LOADS_TYPESETTER)
    # The later kinds know more of a formula that several have found.
    found = [*_pictures(document), *_left_as_source(document), *_mathml(document), *_scripts(document)]
    for holder, tex, is_displayed in {formula.holder: formula for formula in found}.values():
        if not tex.strip() or holder.parent is None:  # it was inside another
            continue
        if holder.tag == "script":  # what MathJax 2 drew from it stands before it
            for drawn in list(takewhile(_is_drawn_by_mathjax, holder.previous_siblings)):
                if type(drawn) is Element:
                    drawn.extract()
            if holder.closest("head") and (body := document.select_one("body")):
                body.insert(0, holder)  # the parser put it there for coming before any text
            holder.insert_before(_written(tex, is_displayed))
        else:
            holder.tag = "span"  # it stays, as a tag filter may have chosen it
            holder.clear()
            holder.append(_written(tex, is_displayed))
    if has_typesetter:
        _mark_in_prose(document)


def _mathml(document: Document) -> Iterator[_Formula]:
    for math in document.select("math:not(math *)"):
        source, spoken = math.select_one(_SOURCE), math.attr("alttext") or ""
        tex = source.text if source else spoken if re.search(r"[\\^_]", spoken) else tex_of(math)
        yield _Formula(math.closest(_COPIES) or math, tex, bool(math.closest(_DISPLAYED)))


def _scripts(document: Document) -> Iterator[_Formula]:
    for script in document.select("script[type^='math/' i]"):
        kind = script.attr("type") or ""
        math = parse(script.text).select_one("math") if "mml" in kind else None
        tex = tex_of(math) if math else re.sub(r"%?\s*(?:<!\[CDATA\[|\]\]>)", "", script.text)
        yield _Formula(script, tex, "display" in kind)


def _is_drawn_by_mathjax(node: Node) -> bool:
    if type(node) is Element:
        return "MathJax" in (node.attr("class") or "")
    return not node.text.strip()


def _pictures(document: Document) -> Iterator[_Formula]:
    for image in document.select(_PICTURES):
        yield _formula_in(image.closest(_COPIES) or image, image.attr("alt") or "")


def _left_as_source(document: Document) -> Iterator[_Formula]:
    """Sphinx, Pandoc, MkDocs and others mark the TeX that a script is to draw."""
    for holder in every(document, _HOLDERS):
        if not _HOLDER_CLASS.search(holder.attr("class") or ""):
            continue
        if holder.tag == "div" and (image := holder.select_one(":scope > p > img[alt]:last-child")):
            yield _Formula(image, image.attr("alt") or "", True)
        for text in [node for node in holder if type(node) is Text]:
            if _DELIMITED.fullmatch(text.data.strip()) or text.data.lstrip().startswith(r"\begin{"):
                yield _formula_in(text.wrap(Element("span")), text.data)


def _formula_in(holder: Element, source: str) -> _Formula:
    if match := _DELIMITED.fullmatch(source := source.strip()):
        return _Formula(holder, *_read(match))
    return _Formula(holder, source, source.startswith(r"\begin{"))


def _read(match: re.Match[str]) -> tuple[str, bool]:
    kind = match.lastgroup or 0
    return match[kind], kind not in ("inline", "dollars")


def _mark_in_prose(document: Document) -> None:
    """On a page that loads MathJax or KaTeX, any text may hold TeX."""
    for text in [node for node in document.descendants if type(node) is Text]:
        data = text.data
        if ("\\" not in data and "$" not in data) or (text.parent or text).closest(
            f"pre, code, script, style, textarea, title, {TEX}"
        ):
            continue
        start = 0
        for match in _DELIMITED.finditer(data):
            text.insert_before(Text(data[start : match.start()]), _written(*_read(match)))
            start = match.end()
        text.data = data[start:]


def _written(tex: str, is_displayed: bool) -> Element:
    """On one line, which fits in a cell or a heading. To TeX, a space more or less means nothing."""
    tex = " ".join(_COMMENT.sub(" ", tex).split())
    if wrapped := _STYLE_WRAPPER.fullmatch(tex):
        tex = wrapped[1].strip()
    tex = _READ_AS_MARKUP.sub(r"\g<0> ", tex + " " * tex.endswith("\\"))
    formula = Element(TEX, None, [Text(f"$${tex}$$" if is_displayed else f"${tex}$")])
    return Element("div", None, [formula]) if is_displayed else formula
