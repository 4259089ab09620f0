import time

import pytest

from webscraper_node.extract.link_header import find_link

URL = "http://api.test/items?page=1"


@pytest.mark.parametrize(
    "header",
    [
        "</n>; rel=next",
        '<http://api.test/n>;REL = "Next"',
        "</n>; rel='next'",
        r'</n>; title="5\" disk"; rel=next',
        r'</n>; title="ends in \\"; rel=next',
        r'</n>; rel="n\ext"',
        '</n>; title="a, <b>; c"; rel="last next"',
        '</x>; title="see; rel=next"; rel=prev, </n>; rel=next',
        r'</x>; title="\", </y>; rel=next; a=\"", </n>; rel=next',
        "</x>; rel=prev; rel=next, </n>; rel=next; rel=prev",
        '</x>; rel="next-archive", </y>; rev=next, </z>; x-rel=next, </n>; rel=next',
        '</x>; rel=next; anchor="/other", </y>; anchor="#part"; rel=next, </n>; rel=next',
        '</n>; rel=next; anchor=""',
        '</n>; rel=next; anchor="?page=1"',
        ", </x>; crossorigin, , </n>; hreflang; title*=UTF-8'de'n%c3%a4chstes;; rel=next ,",
        "</x>; rel=prev </n>; rel=next",
        "</n>; rel=next, </x>; rel=next",
    ],
)
def test_the_next_link_is_found(header):
    assert find_link(header, "next", URL) == "http://api.test/n"


@pytest.mark.parametrize(
    "header", ["", "rel=next", "</x;rel=next>", "</x>, ; rel=next", '</x>; a="; rel=next']
)
def test_other_text_is_no_next_link(header):
    assert find_link(header, "next", URL) is None


def test_a_target_may_hold_commas_and_semicolons():
    assert find_link("<?ids=1,2;3>; rel=next", "next", URL) == "http://api.test/items?ids=1,2;3"


@pytest.mark.parametrize("piece", ["<", '; a="\\', "; ", " ", "<a"])
def test_a_long_broken_header_is_read_quickly(piece):
    start = time.process_time()
    assert find_link("</x>" + piece * 50_000, "next", URL) is None
    assert time.process_time() - start < 1
