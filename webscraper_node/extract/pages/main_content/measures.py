"""What speaks for or against each run of text. A measure has a value for each run, or one for the whole page."""

from collections.abc import Iterator
from functools import cache
from itertools import repeat

import numpy as np
from turbohtml import Element

from webscraper_node.extract.pages.main_content.cues import BOILERPLATE, SAYS, UNDER, cues_called, cues_in
from webscraper_node.extract.pages.main_content.evidence import (
    Flags,
    Indexes,
    LayoutArrays,
    Values,
    flags_of,
    indexes_of,
    numbered,
    sums,
    values_of,
)
from webscraper_node.extract.pages.main_content.words import Keys, Words

Measures = dict[str, Values | Indexes | Flags | float]

_SAME_START = 80  # characters; a text is often there twice, once cut short
_FIRST_WORDS = 15
_LABEL_WORDS = 6
_KINDS = ("product", "article", "forum")
_OPENINGS = {
    **dict.fromkeys(("button", "label", "input"), "control"),
    **dict.fromkeys(("b", "strong"), "bold"),
    **dict.fromkeys(("i", "em"), "italic"),
    **dict.fromkeys(("small", "time", "cite", "sup"), "small"),
    **dict.fromkeys(("img", "svg", "picture"), "picture"),
    "span": "span",
}
_NEARBY = 5  # runs
_OPENING_KINDS = (*dict.fromkeys(_OPENINGS.values()), "boilerplate", "jump", "price")
_OF_WORDS = tuple(dict.fromkeys((*SAYS.values(), *UNDER.values())))
_PRICE = cues_called(["named price"])


def measures_of(page: LayoutArrays) -> Measures:
    of_text = _of_the_text(page) | _of_the_words(page) | _of_the_openings(page)
    return of_text | page.cues | _of_the_place(page) | _of_the_boxes(page, of_text) | _of_the_page(page)


def _of_the_text(page: LayoutArrays) -> Measures:
    texts, firsts = page.texts, numbered([text[:_SAME_START] for text in page.texts])
    heads = np.array(texts, "U60").view(np.uint32).reshape(len(texts), -1)
    lengths = np.minimum(page.lengths, 60)
    lookalikes = np.bincount(page.looks)[page.looks]
    return {
        "length": page.sizes,
        "linked": page.link_share,
        "heading": page.heading_levels,
        "ends_sentence": page.ends_sentence,
        "is_cut_short": flags_of(["..." in (end := text[-16:]) or "…" in end for text in texts]),
        "commas": values_of(map(str.count, texts, repeat(","))),
        "capitals": ((heads >= 65) & (heads <= 90)).sum(1) / lengths,
        "digits": ((heads >= 48) & (heads <= 57)).sum(1) / lengths,
        "copies": np.bincount(firsts)[firsts],
        "is_copy": firsts != np.arange(len(texts)),
        "lookalikes": lookalikes,
        "lookalikes_share": np.bincount(page.looks, page.prose)[page.looks] / (page.prose.sum() + 1),
        "lookalikes_length": np.bincount(page.looks, page.sizes)[page.looks] / lookalikes,
        "has_class": flags_of([page.layout.names[box] != "" for box in page.layout.owners]),
    }


def _of_the_openings(page: LayoutArrays) -> Measures:
    """The share of each run that is in the inline element which opens it, by that element's tag and class."""
    found = dict(zip(_OPENING_KINDS, np.zeros((len(_OPENING_KINDS), len(page.texts))), strict=True))
    for index, nodes in enumerate(page.layout.nodes):
        if type(first := nodes[0]) is Element:
            share = 1.0 if len(nodes) == 1 else min(len(first.text) / len(page.texts[index]), 1)
            if kind := _OPENINGS.get(first.tag):
                found[kind][index] = share
            elif (first.attr("href") or "").startswith("#"):
                found["jump"][index] = share
            if (names := first.attr("class")) and (cues := cues_in(names)):
                if cues & BOILERPLATE:
                    found["boilerplate"][index] = share
                if cues & _PRICE:
                    found["price"][index] = share
    return {f"opens with {kind}": shares for kind, shares in found.items()}


def _of_the_words(page: LayoutArrays) -> Measures:
    words, runs = page.words, len(page.texts)
    telling, kinds = _telling_words()
    table = np.zeros((len(_OF_WORDS), len(words.counts)))
    said, which = words.find(telling)
    is_early = words.places[said] < _FIRST_WORDS
    table[kinds[which[is_early]], words.texts[said[is_early]]] = 1
    found = dict(zip(_OF_WORDS, table[:, :runs], strict=True))
    for start, end in _sections(page):
        if words.counts[start] <= _LABEL_WORDS:
            for word in UNDER.keys() & words.of(start):
                found[UNDER[word]][start:end] = 1
    return found | {"words": words.counts[:runs] + 1}


@cache
def _telling_words() -> tuple[Keys, Indexes]:
    """With the place of each one's cue."""
    keys = Words(list(SAYS)).keys
    return np.sort(keys), indexes_of(map(_OF_WORDS.index, SAYS.values()))[keys.argsort()]


def _sections(page: LayoutArrays) -> Iterator[tuple[int, int]]:
    """Each heading but an `h1`, and the next heading of its level or above."""
    following = [len(page.texts)] * 7
    for index in reversed(page.headings):
        if (level := int(page.heading_levels[index])) > 1:
            yield index, following[level]
        following[level:] = [index] * (7 - level)


def _of_the_place(page: LayoutArrays) -> Measures:
    sizes, prose, title = page.sizes, page.prose, page.title or 0
    places, offsets, prose_before = np.arange(len(sizes)), sizes.cumsum(), prose.cumsum() - prose
    heading = np.maximum.accumulate(places * (page.heading_levels > 0))
    with_title = np.ones(len(sizes))
    for box in ((page.starts <= title) & (title < page.ends)).nonzero()[0].tolist():
        with_title[page.layout.starts[box] : page.layout.ends[box]] = page.prose_shares[box]
    found: Measures = {
        "place": offsets / offsets[-1],
        "text_after": offsets[-1] - offsets,
        "prose_before": prose_before / (prose.sum() + 1),
        "runs_from_title": places - title,
        "prose_from_title": prose_before - prose_before[title],
        "with_title": with_title,
        "heading_above": page.heading_levels[heading],
        "heading_above_linked": page.link_share[heading],
        "heading_above_length": sizes[heading],
        "runs_from_heading": places - heading,
    }
    for name, step in (("previous", -1), ("next", 1)):
        found[f"{name}_length"] = sizes.take(places + step, mode="clip")
        found[f"{name}_linked"] = page.link_share.take(places + step, mode="clip")
    start, end = np.maximum(places - _NEARBY, 0), np.minimum(places + _NEARBY + 1, len(sizes))
    found["nearby_prose"] = sums(prose, start, end)
    found["nearby_linked"] = sums(page.link_share, start, end) / (end - start)
    return found


def _of_the_boxes(page: LayoutArrays, of_text: Measures) -> Measures:
    total, spans = page.sizes_in_boxes + 1, page.spans
    prices = page.in_boxes(np.asarray(of_text["says price"]))
    of_boxes = {
        "linked": page.in_boxes(page.sizes * page.link_share) / total,
        "prose": page.prose_in_boxes / total,
        "share": page.prose_shares,
        "runs": spans,
        "headings": page.in_boxes(page.heading_levels > 0) / (spans + 1),
        "prices": prices / (spans + 1),
    }
    decks = page.parents[page.cards]
    around = {"box1": page.levels[0], "box2": page.levels[1], "box3": page.levels[2], "deck": decks}
    is_card = page.cards > 0
    table = np.array(list(of_boxes.values()))
    found: Measures = {}
    for place, boxes in around.items():
        values = np.where(is_card, table.take(boxes, 1), -1) if place == "deck" else table.take(boxes, 1)
        found.update(zip([f"{place}_{name}" for name in of_boxes], values, strict=True))
    places = np.arange(len(page.sizes))
    first_card = page.starts[decks]
    found["text_before_in_deck"] = sums(page.sizes, first_card, places) * is_card
    return found | {
        "cards": page.decks[page.cards],
        "card_runs": spans[page.cards] * is_card,
        "place_in_card": np.where(is_card, places - page.starts[page.cards], -1),
        "deck_text": total[decks] / total[0] * is_card,
    }


def _of_the_page(page: LayoutArrays) -> Measures:
    total, is_card = page.sizes.sum(), page.cards > 0
    return {
        **{f"page_is_{kind}": page.subject.kind == kind for kind in _KINDS},
        "page_prose": page.prose.sum(),
        "page_prose_share": page.prose.sum() / total,
        "page_runs": len(page.sizes),
        "page_linked": (page.sizes * page.link_share).sum() / total,
        "page_in_cards": page.sizes[is_card].sum() / total,
        "page_has_code": page.has_code,
        "page_has_title": page.title is not None,
        "page_is_described": page.subject.is_described,
        **{
            f"page_in {cue}": page.sizes[page.cues[cue] > 0].sum() / total
            for cue in ("<main>", "<article>", "named product", "named post", "named comments")
        },
    }
