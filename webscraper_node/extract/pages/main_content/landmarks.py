"""Where a page's own markup says what is not its content, that counts for more than a fitted score."""

import numpy as np
from turbohtml import Element

from webscraper_node.extract.pages.main_content.cues import cues_called
from webscraper_node.extract.pages.main_content.evidence import Flags, LayoutArrays, Values

_UNLIKELY, _IN_DOUBT = -4.0, 4.0  # in log-odds
_MAX_SHARE = 0.6  # of the prose; a box that holds more is a frame, or a tag that is never closed
_SHORT_FOOTER = 600  # bytes of prose
_SIGNATURE = 120  # characters
_MAX_TAIL = 0.5  # of the text before it
_LANDMARKS = cues_called(("<nav>", "<footer>"))
_SURROUNDINGS = cues_called(("<aside>", "<header>", "named footer"))
_TAILS = _LANDMARKS | cues_called(
    f"named {kind}"
    for kind in ("footer", "sidebar", "popup", "cookies", "comments", "related", "sharing", "promotion")
)


def corrected(page: LayoutArrays, scores: Values) -> Values:
    heading = page.title or (page.heading_levels > 0).argmax()
    is_short = (page.prose_in_boxes < _SHORT_FOOTER) & ((heading < page.starts) | (heading >= page.ends))
    is_part = is_short | (page.prose_shares < _MAX_SHARE)
    is_landmark = page.named(_LANDMARKS, is_part)
    # Inside an article, an `aside` may be its footnotes and a `header` its summary.
    is_outside = page.cues["<main>"] + page.cues["<article>"] + page.cues["<section>"] == 0
    is_around = is_outside & page.named(_SURROUNDINGS, is_part)
    is_around |= is_landmark & ~page.in_main
    is_around[-1] |= is_outside[-1] and _ends_in_small_print(page)
    scores = scores - _IN_DOUBT * is_landmark  # such as a table of contents
    is_out = is_around | _is_tail(page, page.named(_TAILS, is_part), scores > 0)
    return np.where(is_out, np.minimum(scores, 0) + _UNLIKELY, scores)


def _ends_in_small_print(page: LayoutArrays) -> bool:
    """How a plain page is signed or dated."""
    nodes = page.layout.nodes[-1]
    is_small = len(nodes) == 1 and type(node := nodes[0]) is Element and node.tag == "small"
    return (is_small or page.tags[-1] == "address") and len(page.texts[-1]) < _SIGNATURE


def _is_tail(page: LayoutArrays, is_suspect: Flags, is_likely: Flags) -> Flags:
    """Comments, teasers and the like after the page's own text, unless they are much of what it has to say."""
    is_own = is_likely & ~is_suspect
    is_tail = is_suspect & (np.arange(len(is_own)) > (page.prose * is_own).cumsum().argmax())
    is_minor = page.sizes[is_tail & is_likely].sum() < _MAX_TAIL * page.sizes[is_own].sum()
    return np.asarray(is_tail & (is_minor and page.subject.kind != "forum"))
