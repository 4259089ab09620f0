"""What stays whatever its score, since losing a paragraph is far worse than keeping a menu."""

import numpy as np

from webscraper_node.extract.main.cues import BOILERPLATE, cues_of
from webscraper_node.extract.main.evidence import Evidence, Flags, Values

_MOST = 0.5  # of the chosen text
_DENSE = 0.9  # the share of a box that was chosen
_LINE = 60  # bytes
_MAX_SHARE_LINKED = 0.5
_TEXT_TAGS = ("p", "pre", "li", "dt", "dd", "blockquote", "table")
# Inside the content, an `aside` is as often a footnote or a tip, and a `header` a summary.
_FENCES = BOILERPLATE - {"<aside>", "<header>"}


def protected(page: Evidence, chosen: Flags) -> Flags:
    """The prose, code and headings of the part that the page marks as main, and of the box that fits the choice."""
    in_boxes, totals = page.in_boxes(page.sizes * chosen), page.in_boxes(page.sizes)
    shares = in_boxes / in_boxes[0]
    best = int(np.argmax(in_boxes / (totals + in_boxes[0])))
    marked, fitting = page.inside(_marked_boxes(page, shares)), page.inside([best])
    is_long, is_plain = page.sizes > _LINE, page.link_share <= _MAX_SHARE_LINKED
    is_text = np.array([tag in _TEXT_TAGS for tag in page.tags])
    is_code = np.array([tag == "pre" for tag in page.tags])
    is_prose = is_long & is_plain & (is_text | page.ends_sentence)
    found = (marked | fitting) & (is_prose | is_code | (is_plain & (page.heading_levels > 0)))
    if (
        in_boxes[best] > _DENSE * totals[best]
    ):  # one document, whose lists of links and short lines belong to it
        found |= fitting & (is_long | is_text)
    return np.asarray(found & ~_fenced(page, shares, marked))


def _marked_boxes(page: Evidence, shares: Values) -> list[int]:
    """An `article` may also be a teaser or a comment, so it must hold most of what was chosen."""
    boxes = page.layout.boxes
    holding_most: list[int] = np.flatnonzero(shares > _MOST).tolist()
    articles = [i for i in holding_most if boxes[i].tag == "article" or "articleBody" in boxes[i].names]
    return [index for index, box in enumerate(boxes) if box.tag == "main"] + articles


def _fenced(page: Evidence, shares: Values, marked: Flags) -> Flags:
    """In a box that calls itself a menu, an advert or the like. In the marked part an id is never taken for that."""
    boxes = page.layout.boxes
    return page.inside(
        index
        for index in page.boxes_with(_FENCES)
        if shares[index] <= _MOST
        and not (marked[(box := boxes[index]).start] and _FENCES.isdisjoint(cues_of(box.tag, box.names)))
    )
