"""What stays whatever its score, since losing a paragraph is far worse than keeping a menu."""

import numpy as np

from webscraper_node.extract.html.text import HEADINGS
from webscraper_node.extract.pages.main_content.cues import BOILERPLATE, cues_called
from webscraper_node.extract.pages.main_content.evidence import Flags, LayoutArrays, Values
from webscraper_node.extract.pages.main_content.prices import offers

_MOST = 0.5
_POSSIBLE, _LIKELY_ENOUGH = 0.1, 0.4  # chances
_LINE = 60  # bytes
_MAX_SHARE_LINKED, _MAX_SENTENCE_LINKED = 0.5, 0.8
_TEXT_TAGS = ("p", "li", "dt", "dd", "blockquote")
_ALWAYS_TAGS = (*HEADINGS, "pre", "table")
# Inside the content, an `aside` is as often a footnote or a tip, and a `header` a summary.
_FENCES = BOILERPLATE & ~cues_called(("<aside>", "<header>"))


def protected(page: LayoutArrays, chosen: Flags, chances: Values) -> Flags:
    """The body is the part that the page marks as main, the box that best fits what was chosen, and footnotes."""
    in_boxes, totals = page.in_boxes(page.sizes * chosen), page.sizes_in_boxes
    shares = in_boxes / in_boxes[0]
    best = int(np.argmax(in_boxes / (totals + in_boxes[0])))
    marked = _marked(page, shares)
    is_possible, chosen_so_far = chances > _POSSIBLE, chosen.cumsum()
    is_at_the_end = chosen_so_far == chosen_so_far[-1]  # where a footer stands that has no name
    body = marked | (page.inside([best]) & (is_possible | ~is_at_the_end)) | (page.cues["named footnote"] > 0)
    is_free = ~page.named(_FENCES, shares <= _MOST, marked)
    is_text, is_long = page.tagged(_TEXT_TAGS), page.sizes > _LINE
    is_plain = page.link_share <= _MAX_SHARE_LINKED
    is_sentence = page.ends_sentence & (page.link_share < _MAX_SENTENCE_LINKED)
    is_prose = (is_text & is_sentence) | (is_long & is_plain & (is_text | is_sentence))
    if _is_like_a_manual(page):  # its lists of links are content too
        is_amid = (chosen_so_far > 0) & ~is_at_the_end
        wanted = body | (is_prose & is_long & is_possible)
        return np.asarray((wanted & is_free) | (body & is_amid & is_possible))
    is_in_chosen_box = (in_boxes > _MOST * totals)[page.levels[0]]
    wanted = is_prose | (is_long & (chances > _LIKELY_ENOUGH)) | offers(page, chosen)
    wanted |= is_plain & (page.tagged(_ALWAYS_TAGS) | (is_text & is_in_chosen_box))
    return np.asarray(body & is_free & wanted)


def _is_like_a_manual(page: LayoutArrays) -> bool:
    """It shows code, or was not written for search engines. Such pages put little but content in their body."""
    kind = page.subject.kind
    return (page.has_code and kind != "forum") or (kind == "other" and not page.subject.is_described)


def _marked(page: LayoutArrays, shares: Values) -> Flags:
    """An `article` may also be a teaser or a comment, so it must hold most of what was chosen."""
    tags, names = page.layout.tags, page.layout.names
    holding_most: list[int] = np.flatnonzero(shares > _MOST).tolist()
    articles = [i for i in holding_most if tags[i] == "article" or "articleBody" in names[i]]
    if articles and page.subject.kind == "article":  # the rest of its `main` leads to other articles
        return page.inside(articles[-1:])
    return np.asarray(page.in_main | page.inside(articles))
