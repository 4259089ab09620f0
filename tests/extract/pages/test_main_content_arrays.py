"""The arrays behind `main_only`, each beside a plain way to the same values."""

import random
import re

import numpy as np
import turbohtml

from webscraper_node.extract.html.text import one_line
from webscraper_node.extract.pages.main_content import chances
from webscraper_node.extract.pages.main_content.evidence import LayoutArrays
from webscraper_node.extract.pages.main_content.layout import Layout
from webscraper_node.extract.pages.main_content.measures import measures_of
from webscraper_node.extract.pages.main_content.subject import Subject
from webscraper_node.extract.pages.main_content.words import Words

LETTERS = "abAB  \n\t\x1c\xa0\u2003\u200b\0_1²٣$€©-İΣ茶𠀀🙂\U00040001"


def texts_from(chance, count):
    return ["".join(chance.choices(LETTERS, k=chance.randint(0, 12))) for _ in range(count)]


def test_words_are_those_that_a_pattern_finds_and_equal_words_have_equal_keys():
    chance = random.Random(0)
    for texts in [[""], *(texts_from(chance, chance.randint(1, 30)) for _ in range(100))]:
        words, wanted = Words(texts), [re.findall(r"[^\W\d_]+|[©$€£]", text.lower()) for text in texts]
        assert [words.of(index) for index in range(len(texts))] == wanted
        assert list(zip(words.texts, words.places, strict=True)) == [
            (text, place) for text, own in enumerate(wanted) for place in range(len(own))
        ]
        flat, keys = [word for own in wanted for word in own], words.keys.tolist()
        assert list(map(keys.index, keys)) == list(map(flat.index, flat))
        found, _ = words.find(np.sort(words.keys[:3]))
        assert found.tolist() == [index for index, word in enumerate(flat) if word in flat[:3]]


def test_one_line_has_one_space_between_its_words():
    for text in texts_from(random.Random(1), 3000):
        assert one_line(text) == " ".join(text.split())


def page_from(chance):
    names = ("", "menu", "content", "post sidebar")
    parts = ("<div class='{}'>", "<section id='{}'>", "</div>", "<p>Some words.", "<h2>Part</h2>", "<hr>")
    html = "".join(chance.choice(parts).format(chance.choice(names)) for _ in range(chance.randint(0, 400)))
    return LayoutArrays(Layout(turbohtml.parse(f"{html}<p>End")), Subject("Some", False, "other"))


def test_a_run_takes_each_cue_from_the_innermost_box_that_has_it():
    for page in (page_from(random.Random(seed)) for seed in range(20)):
        wanted = np.zeros(len(page.texts))
        for box, element in enumerate(page.layout.elements):
            if element.matches(".menu, #menu"):
                wanted[page.starts[box] : page.ends[box]] = 1.1 - page.prose_shares[box]
        assert page.cues["named menu"].tolist() == wanted.tolist()


def test_the_score_is_that_of_the_fitted_network():
    with np.load(chances.WEIGHTS_FILE) as stored:
        layers = dict(stored)
    names, _ = layers.pop("measures").tolist(), layers.pop("credit")
    for page in (page_from(random.Random(seed)) for seed in range(10)):
        measures = measures_of(page)
        assert list(measures) == names
        together = [(groups[:, None] == groups) * page.sizes for groups in chances.groupings_of(page)]
        averagers = [(sizes / sizes.sum(1, keepdims=True)).__matmul__ for sizes in together]
        inputs = chances.inputs_of(measures, len(page.texts))
        scores = chances.forward(inputs, layers, averagers)[1].ravel()
        assert np.allclose(chances.scores_of(page), scores, atol=1e-3)
