"""What speaks for or against each run of text. A measure has a value for each run, or one for the whole page."""

from collections.abc import Iterator

import numpy as np
from turbohtml import Element

from webscraper_node.extract.pages.main_content.cues import BOILERPLATE, SAYS, UNDER, cues_of
from webscraper_node.extract.pages.main_content.evidence import (
    Flags,
    Indexes,
    LayoutArrays,
    Values,
    numbered,
    sums,
    values_of,
    words_of,
)

Measures = dict[str, Values | Indexes | Flags | float]

_SAME_START = 80  # characters; a text is often there twice, once cut short
_FIRST_WORDS = 15
_LABEL_WORDS = 6
_SHORT = 3  # letters; such words say little of a subject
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


def measures_of(page: LayoutArrays) -> Measures:
    of_text = _of_the_text(page) | _of_the_words(page) | _of_the_openings(page)
    return of_text | page.cues | _of_the_place(page) | _of_the_boxes(page, of_text) | _of_the_page(page)


def _of_the_text(page: LayoutArrays) -> Measures:
    texts, firsts = page.texts, numbered([text[:_SAME_START] for text in page.texts])
    heads = np.array(texts, "U60").view(np.uint32).reshape(len(texts), -1)
    lengths = np.minimum(values_of(map(len, texts)), 60)
    return {
        "length": page.sizes,
        "linked": page.link_share,
        "heading": page.heading_levels,
        "ends_sentence": page.ends_sentence,
        "is_cut_short": values_of(["..." in text[-16:] or "…" in text[-16:] for text in texts]),
        "commas": values_of([text.count(",") for text in texts]),
        "capitals": ((heads >= 65) & (heads <= 90)).sum(1) / lengths,
        "digits": ((heads >= 48) & (heads <= 57)).sum(1) / lengths,
        "copies": np.bincount(firsts)[firsts],
        "is_copy": firsts != np.arange(len(texts)),
        "lookalikes": np.bincount(page.looks)[page.looks],
        "lookalikes_share": np.bincount(page.looks, page.prose)[page.looks] / (page.prose.sum() + 1),
        "lookalikes_length": (np.bincount(page.looks, page.sizes)[page.looks])
        / np.bincount(page.looks)[page.looks],
        "has_class": values_of([bool(page.layout.boxes[box].names) for box in page.owners.tolist()]),
    }


def _of_the_openings(page: LayoutArrays) -> Measures:
    """The share of each run that is in the inline element which opens it, by that element's tag and class."""
    found = {
        kind: np.zeros(len(page.texts)) for kind in (*_OPENINGS.values(), "boilerplate", "jump", "price")
    }
    for index, run in enumerate(page.layout.runs):
        if type(first := run.nodes[0]) is Element:
            share = 1.0 if len(run.nodes) == 1 else min(len(first.text) / len(run.text), 1)
            if kind := _OPENINGS.get(first.tag):
                found[kind][index] = share
            elif (first.attr("href") or "").startswith("#"):
                found["jump"][index] = share
            if (names := first.attr("class")) and (cues := cues_of("", names)):
                found["boilerplate"][index] = share * (not cues.isdisjoint(BOILERPLATE))
                found["price"][index] = share * ("named price" in cues)
    return {f"opens with {kind}": shares for kind, shares in found.items()}


def _of_the_words(page: LayoutArrays) -> Measures:
    count = len(page.texts)
    found = {cue: np.zeros(count) for cue in (*SAYS.values(), *UNDER.values())}
    in_title, in_description = (
        {word for word in words_of(text) if len(word) > _SHORT}
        for text in (page.subject.title, page.subject.description)
    )
    titled, described, telling = [], [], SAYS.keys()
    for index, words in enumerate(page.words):
        for word in telling & words[:_FIRST_WORDS]:
            found[SAYS[word]][index] = 1
        titled.append(len(in_title.intersection(words)))
        described.append(len(in_description.intersection(words)))
    for start, end in _sections(page):
        if len(words := page.words[start]) <= _LABEL_WORDS:
            for word in UNDER.keys() & words:
                found[UNDER[word]][start:end] = 1
    counts = values_of(map(len, page.words)) + 1
    return {
        **found,
        "words": counts,
        "in_title": np.array(titled) / counts,
        "of_title": np.array(titled) / (len(in_title) + 1),
        "in_description": np.array(described) / counts,
        "of_description": np.array(described) / min(len(in_description) + 1, 20),
    }


def _sections(page: LayoutArrays) -> Iterator[tuple[int, int]]:
    """Each heading but an `h1`, and the next heading of its level or above."""
    following = [len(page.texts)] * 7
    for index in reversed(np.flatnonzero(page.heading_levels).tolist()):
        if (level := int(page.heading_levels[index])) > 1:
            yield index, following[level]
        following[level:] = [index] * (7 - level)


def _of_the_place(page: LayoutArrays) -> Measures:
    sizes, prose, title = page.sizes, page.prose, page.title or 0
    places, offsets, prose_before = np.arange(len(sizes)), sizes.cumsum(), prose.cumsum() - prose
    heading = np.maximum.accumulate(places * (page.heading_levels > 0))
    with_title = np.ones(len(sizes))
    for box in np.flatnonzero((page.starts <= title) & (title < page.ends)).tolist():
        with_title[page.starts[box] : page.ends[box]] = page.prose_shares[box]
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
        beside = np.clip(places + step, 0, len(sizes) - 1)
        found |= {f"{name}_length": sizes[beside], f"{name}_linked": page.link_share[beside]}
    start, end = np.maximum(places - _NEARBY, 0), np.minimum(places + _NEARBY + 1, len(sizes))
    found["nearby_prose"] = sums(prose, start, end)
    found["nearby_linked"] = sums(page.link_share, start, end) / (end - start)
    return found


def _of_the_boxes(page: LayoutArrays, of_text: Measures) -> Measures:
    total, spans = page.in_boxes(page.sizes) + 1, page.ends - page.starts
    prices = page.in_boxes(np.asarray(of_text["says price"]))
    of_boxes = {
        "linked": page.in_boxes(page.sizes * page.link_share) / total,
        "prose": page.in_boxes(page.prose) / total,
        "share": page.prose_shares,
        "runs": spans,
        "pictures": _count_in_boxes(page, "img") / (spans + 1),
        "controls": _count_in_boxes(page, "input:not([type=hidden]), button") / (spans + 1),
        "headings": page.in_boxes(page.heading_levels > 0) / (spans + 1),
        "prices": prices / (spans + 1),
    }
    decks = page.parents[page.cards]
    around = {"box1": page.levels[0], "box2": page.levels[1], "box3": page.levels[2], "deck": decks}
    is_card = page.cards > 0
    found: Measures = {
        f"{place}_{name}": np.where(is_card, values[boxes], -1) if place == "deck" else values[boxes]
        for place, boxes in around.items()
        for name, values in of_boxes.items()
    }
    places = np.arange(len(page.sizes))
    first_card = page.starts[decks]
    found["text_before_in_deck"] = sums(page.sizes, first_card, places) * is_card
    best = page.layout.boxes[0].element.main_content()
    index = page.layout.index_of(best) if best else 0
    return found | {
        "cards": page.decks[page.cards],
        "card_runs": spans[page.cards] * is_card,
        "place_in_card": np.where(is_card, places - page.starts[page.cards], -1),
        "deck_text": total[decks] / total[0] * is_card,
        "in_densest_box": (page.starts[index] <= places) & (places < page.ends[index]),
        "densest_share": page.prose_shares[index],
    }


def _count_in_boxes(page: LayoutArrays, selector: str) -> Values:
    layout = page.layout
    holders = [layout.index_of(match) for match in layout.boxes[0].element.select(selector)]
    counts = np.bincount(np.array(holders, np.intp), minlength=len(layout.boxes))
    return sums(
        counts.astype(float), np.arange(len(counts)), np.array([box.next_box for box in layout.boxes])
    )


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
        "page_is_described": bool(page.subject.description),
        **{
            f"page_in {cue}": page.sizes[page.cues[cue] > 0].sum() / total
            for cue in ("<main>", "<article>", "named product", "named post", "named comments")
        },
    }
