import random

import pytest
import turbohtml

from webscraper_node.extract.html.links import Resolver
from webscraper_node.text.urls import resolve

STARTS = (
    "",
    "",
    "/",
    "//",
    "../",
    "../../",
    "./",
    "https://other.test/",
    "http://UP.test:80/",
    "http://a..:x/",
)
PIECES = (*"ab.//?#%=&:;'@ |^\\é\t[{`", "..", "%2e", "%2E.", "C:", "x.html", "http:", "https://")
BASES = (
    "https://site.test/docs/a/page.html?next=/b/c",
    "http://user@SITE.test:80/a/../b/",
    "https://site.test/",
    "file:///docs/page.html",
)


@pytest.mark.parametrize("base", BASES)
def test_each_reference_resolves_as_the_url_standard_says(base):
    chance, resolver = random.Random(base), Resolver(turbohtml.parse(""), base)
    for _ in range(5000):
        reference = chance.choice(STARTS) + "".join(chance.choices(PIECES, k=chance.randint(1, 6)))
        if "#" not in reference:
            assert resolver[reference] == (resolve(base, reference) or reference), reference
