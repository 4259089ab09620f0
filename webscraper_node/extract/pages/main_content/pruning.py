"""Cutting a page down to its main content. What stays is our own tree, so it renders as it would in place."""

from collections.abc import Callable

from turbohtml import Document, Text

from webscraper_node.extract.pages.main_content.choice import choose
from webscraper_node.extract.pages.main_content.cues import BOILERPLATE
from webscraper_node.extract.pages.main_content.evidence import Flags, LayoutArrays
from webscraper_node.extract.pages.main_content.layout import Layout
from webscraper_node.extract.pages.main_content.subject import Subject
from webscraper_node.extract.pages.tag_filters import cut_out


def keep_main_content(document: Document, subject: Subject, as_served: Callable[[], str]) -> None:
    layout = Layout(document)
    if not layout.texts:
        return
    page = LayoutArrays(layout, subject)
    kept = choose(page, as_served)
    stays = _boxes_that_stay(page, kept)
    for box in (stays[page.parents] & ~stays).nonzero()[0].tolist():
        cut_out(layout.elements[box])
    for run in (stays[page.owners] & ~kept).nonzero()[0].tolist():
        layout.nodes[run][0].insert_before(Text(" "))
        for node in layout.nodes[run]:
            node.extract()


def _boxes_that_stay(page: LayoutArrays, kept: Flags) -> Flags:
    """A picture or a rule goes with the text beside it."""
    stays, parents = page.in_boxes(kept) > 0, page.parents
    is_near = (page.starts > page.starts[parents]) & kept.take(page.starts - 1, mode="clip")
    is_near |= (page.starts < page.ends[parents]) & kept.take(page.starts, mode="clip")
    for box in ((page.spans == 0) & (is_near | (page.spans[parents] == 0))).nonzero()[0].tolist():
        stays[box] = stays[page.layout.parents[box]] and not page.own_cues[box] & BOILERPLATE
    return stays
