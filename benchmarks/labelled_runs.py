"""Pages as the fitting of `main_only` needs them: for each run of text its measures, and whether it is content."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import turbohtml

from benchmarks.labelled_manuals import FITTED_ON, Generator
from benchmarks.labelled_pages import read_pages, words_of
from webscraper_node.extract.pages.main_content.evidence import LayoutArrays, Values
from webscraper_node.extract.pages.main_content.layout import Layout
from webscraper_node.extract.pages.main_content.subject import Subject, subject_of
from webscraper_node.extract.pages.tag_filters import apply_filters, cut_out

PHRASE_WORDS = 4
PAGES_OF_A_MANUAL = 35
WEIGHT_OF_A_MANUAL_PAGE = 0.3  # they are much alike
WEIGHT_OF_A_THINNED_PAGE = 0.5


class Example(NamedTuple):
    evidence: LayoutArrays
    labels: Values
    words: Values  # of each run, as a share of the content's
    weight: float


def examples(data: Path, manuals: Path) -> Iterator[Example]:
    """Nothing that is held out."""
    for page in read_pages(data):
        if not page.is_held_out and (example := of_page(page.html, page.main_content)):
            yield example
    for manual in FITTED_ON:
        if not (pages := list(manual.pages(manuals, PAGES_OF_A_MANUAL))):
            raise SystemExit(f"{manuals / manual.folder} has no pages; install Debian's {manual.package}")
        yield from filter(None, (of_manual(body, manual.generator) for _, body in pages))


def of_page(html: str, main_content: str) -> Example | None:
    if not ((wanted := len(words_of(main_content))) and (evidence := evidence_of(html))):
        return None
    runs = [words_of(text) for text in evidence.texts]
    return Example(evidence, labels_of(runs, main_content), np.array([len(run) for run in runs]) / wanted, 1)


def of_manual(body: bytes, generator: Generator) -> Example | None:
    if not (evidence := evidence_of(body.decode(errors="replace"))):
        return None
    owners = [evidence.layout.elements[box] for box in evidence.owners]
    labels = np.array(
        [bool(own.closest(generator.content)) > bool(own.closest(generator.not_content)) for own in owners],
        float,
    )
    words = np.array([len(words_of(text)) for text in evidence.texts])
    wanted = words @ labels
    return Example(evidence, labels, words / wanted, WEIGHT_OF_A_MANUAL_PAGE) if wanted else None


def thinned(example: Example, random: np.random.Generator) -> Example | None:
    """The page, changed in place, with most of its parts cut out.

    Without these, the only small and bare pages would be manuals', and on such a page everything would be kept.
    """
    page, layout = example.evidence, example.evidence.layout
    has_content = page.in_boxes(example.labels > 0.5) > 0
    is_boilerplate = ~has_content & has_content[page.parents]
    is_line = (page.spans == 1) & (page.starts != page.title)
    cut = is_boilerplate & (random.random(len(has_content)) > random.uniform(0.05, 0.6))
    cut |= is_line & (random.random(len(has_content)) > random.uniform(0.4, 1))
    known = {nodes[0]: index for index, nodes in enumerate(layout.nodes)}
    for index in np.flatnonzero(cut[1:]) + 1:
        cut_out(layout.elements[index])
    left = Layout(layout.document)
    places = [known.get(nodes[0]) for nodes in left.nodes]
    if None in places or not (wanted := example.words[places] @ example.labels[places]):
        return None
    subject = page.subject if random.random() < 0.5 else Subject(page.subject.title, False, "other")
    labels, words = example.labels[places], example.words[places] / wanted
    return Example(LayoutArrays(left, subject), labels, words, example.weight * WEIGHT_OF_A_THINNED_PAGE)


def evidence_of(html: str) -> LayoutArrays | None:
    document = turbohtml.parse(html, positions=False)
    subject = subject_of(document)
    apply_filters(document, (), ())
    layout = Layout(document)
    return LayoutArrays(layout, subject) if layout.texts else None


def labels_of(runs: list[list[str]], main_content: str) -> Values:
    """How much of each run is in the main content. A second copy of a text is not."""
    wanted, stream = words_of(main_content), [word for run in runs for word in run]
    phrases = {tuple(wanted[start : start + PHRASE_WORDS]) for start in range(len(wanted))}
    lines = {tuple(words_of(line)) for line in main_content.split("\n")}
    covered = np.zeros(len(stream))
    for start in range(len(stream)):
        if tuple(stream[start : start + PHRASE_WORDS]) in phrases:
            covered[start : start + PHRASE_WORDS] = 1
    labels, start, left = [], 0, Counter(wanted)
    for run in runs:
        is_line = len(run) > 1 and tuple(run) in lines
        label = 1 if is_line else covered[start : start + len(run)].sum() / max(len(run), 1)
        if label > 0.5 and len(run) >= PHRASE_WORDS:
            label = min(label, sum(left[word] > 0 for word in run) / len(run))
            left.subtract(run)
        labels.append(label)
        start += len(run)
    return np.array(labels)
