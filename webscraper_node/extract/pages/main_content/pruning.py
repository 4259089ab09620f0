"""Cutting a page down to its main content. What stays is our own tree, so it renders as it would in place."""

from collections.abc import Callable
from itertools import accumulate

from turbohtml import Element, Text

from webscraper_node.extract.pages.main_content.choice import choose
from webscraper_node.extract.pages.main_content.cues import BOILERPLATE, cues_of
from webscraper_node.extract.pages.main_content.evidence import LayoutArrays
from webscraper_node.extract.pages.main_content.layout import Layout
from webscraper_node.extract.pages.main_content.subject import Subject
from webscraper_node.extract.pages.tag_filters import cut_out


def keep_main_content(root: Element, subject: Subject, as_served: Callable[[], str]) -> None:
    layout = Layout(root)
    if not layout.runs:
        return
    kept = choose(LayoutArrays(layout, subject), as_served).tolist()
    kept_before = [0, *accumulate(kept)]
    stays: list[bool] = []
    for box in layout.boxes:
        is_inside = not stays or stays[box.parent]
        if box.start < box.end:
            stays.append(kept_before[box.end] > kept_before[box.start])
        else:  # a picture or a rule goes with the text beside it
            parent = layout.boxes[box.parent]
            beside = kept[max(box.start - 1, parent.start) : min(box.start + 1, parent.end)]
            is_near = any(beside) or parent.start == parent.end
            stays.append(is_inside and is_near and BOILERPLATE.isdisjoint(cues_of(box.tag, box.names)))
        if is_inside and not stays[-1]:
            cut_out(box.element)
    for run, is_kept in zip(layout.runs, kept, strict=True):
        if stays[run.box] and not is_kept:
            run.nodes[0].insert_before(Text(" "))
            for node in run.nodes:
                node.extract()
