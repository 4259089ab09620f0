import pytest
import turbohtml

from tests.support.growth import processor_seconds
from webscraper_node.extract.pager.finder import find_pager

SITE = "https://shop.test"


def a(href, text="", more=""):
    return f'<a href="{href}" {more}>{text}</a> '


def numbers(pattern, current, last, first=1):
    return "".join(f"<b>{n}</b> " if n == current else a(pattern(n), n) for n in range(first, last + 1))


def named(html):
    return f'<div class="pagination">{html}</div>'


def pager_of(path, html):
    return find_pager(turbohtml.parse(f"<h1>Teas</h1><div>{html}</div>"), SITE + path)


by_page = "/teas?page={}".format

NEXT_WORDS = [
    "Next", "Next page »", "Next 20 results", "Next 10 teapots", "Older posts", "Load more", "Nächste Seite", "Weiter",
    "Page suivante", "Siguiente", "Próxima", "Successiva", "Volgende", "Nästa", "Następna", "Další", "İleri",
    "Следующая", "Вперёд", "Επόμενη", "التالي", "הבא", "ถัดไป", "अगला", "다음", "次へ", "次の20件", "下一页",
    "Trang tiếp", "Selanjutnya", "›", "&gt;&gt;", "→", "Ewa ijayo »", '<img src="/i/btn_next.gif">',
    '<img src="/i/4.gif" alt="Suivant">', '<i class="fa fa-angle-right"></i>', "<i>chevron_right</i>",
]  # fmt: skip


@pytest.mark.parametrize("label", NEXT_WORDS)
def test_a_next_link_is_known_in_many_languages(label):
    pager = pager_of("/teas?page=4", a(by_page(3), "…") + a(by_page(5), label) + a(by_page(9), "Last »"))
    assert (pager.next_url, pager.next_link.attr("href")) == (SITE + by_page(5), by_page(5))


FOUND = {
    "numbers": ("/teas", numbers(by_page, 1, 5), by_page(2)),
    "the last but one": ("/t/list_4.html", numbers("/t/list_{}.html".format, 4, 5), "/t/list_5.html"),
    "offsets": ("/t/P20", numbers(lambda n: f"/t/P{n * 10 - 10}", 3, 4), "/t/P30"),
    "counted from 0": ("/teas", numbers(lambda n: by_page(n - 1), 1, 5) + a(by_page(4), "»"), by_page(1)),
    "none marked": ("/teas?page=3", numbers(by_page, None, 5), by_page(4)),
    "all bold": ("/teas?page=3", "".join(a(by_page(n), f"<b>{n}</b>") for n in range(1, 6)), by_page(4)),
    "in running text": ("/t/", "Pages: 1 | " + a("/t/2.html", "[2]") + a("/t/3.html", "[3]"), "/t/2.html"),
    "rows for numbers": ("/t", "<b>1-20</b>" + a("/t?o=20", "21-40") + a("/t?o=40", "41-60"), "/t?o=20"),
    "Persian digits": ("/teas", "<b>۱</b>" + a(by_page(2), "۲") + a(by_page(3), "۳"), by_page(2)),
    "for screen readers": (
        "/teas",
        a("#", "1 <span>(current)</span>", 'class="active"') + a("/all/2", "<span>Page</span> 2") + a("/all/3", 3),
        "/all/2",
    ),
    "next skips ten pages": ("/teas", numbers(by_page, 1, 10) + a(by_page(11), "Next"), by_page(2)),
    "opaque addresses": ("/t/abc", numbers(lambda n: "/t/" + "xyzw"[n], 1, 3) + a("/t/z", "Next"), "/t/z"),
    "cursor": ("/new", a("/new?count=25&after=t3_x", "next ›"), "/new?count=25&after=t3_x"),
    "date as cursor": ("/", a("/search?updated-max=2026-01-02", "Older Posts"), "/search?updated-max=2026-01-02"),
    "previous is older": ("/page/2/", a("/page/3/", "« Previous Entries") + a("/", "Next Entries »"), "/page/3/"),
    "two arrows": ("/t?start=20", a("/t?start=900", "&gt;&gt;") + a("/t?start=40", "&gt;"), "/t?start=40"),
    "unlisted words": ("/teas", named(a(by_page(2), "Ewa ijayo") + a(by_page(7), "Mwisho")), by_page(2)),
    "a board's number stays": ("/?board=3.20", numbers(lambda n: f"/?board=3.{n * 20 - 20}", 2, 4), "/?board=3.40"),
    "beside the pagers of threads": (
        "/forum/7",
        named(numbers("/thread/9?page={}".format, None, 3)) + "<p>x</p>" + numbers("/forum/7/2".format, 1, 2),
        "/forum/7/2",
    ),
}  # fmt: skip


@pytest.mark.parametrize("case", FOUND)
def test_the_next_page_is_found(case):
    path, html, wanted = FOUND[case]
    assert pager_of(path, html).next_url == SITE + wanted


NO_PAGER = {
    "carousel": ("/teas", f'<div class="carousel">{a("#c", "Next")}{a("/teas/2", "›")}</div>'),
    "next article": ("/news/12", named(a("/news/13", "Next article"))),
    "its title": ("/news/green", named(a("/news/black", "Black tea →", 'class="next"'))),
    "only next": ("/news/green", named(a("/news/black", "Next"))),
    "next id": ("/show.php?id=12", a("/show.php?id=13", "Next")),
    "next month": ("/events/2026/01/", a("/events/2026/02/", "»")),
    "month in the query": ("/events?month=3", named(a("/events?month=4", "Next"))),
    "days": ("/", numbers("/2026/01/{:02}/".format, 4, 9)),
    "shoe sizes": ("/shoe?taille=37", numbers("/shoe?taille={}".format, 37, 41, first=36)),
    "stars": ("/teas", numbers("/teas?rating={}".format, 1, 5)),
    "page sizes": ("/teas", "<b>1</b>" + a("/teas?per_page=2", 2) + a("/teas?per_page=3", 3)),
    "footnotes": ("/teas", numbers("#note{}".format, 1, 4)),
    "last page only": ("/teas", a(by_page(9), "»")),
    "a thread's own pages": ("/forum/7", named(numbers("/thread/9?page={}".format, None, 4))),
    "a broken address": ("/teas", a("https://shop.test:[/?page=2", "Next")),
    "another site": ("/teas", a("https://ring.test/?page=2", "Next")),
    "read more": ("/", a("/about", "Read more »") + a("/2", "Learn more")),
}


@pytest.mark.parametrize("case", NO_PAGER)
def test_other_links_are_no_pager(case):
    assert pager_of(*NO_PAGER[case]) is None


LAST = {
    "numbers": numbers(by_page, 5, 5),
    "only a way back": a(by_page(4), "Previous"),
    "disabled": named(a(by_page(4), "‹") + f'<li class="page-item--disabled">{a(by_page(6), "Next")}</li>'),
    "next is this page": numbers(by_page, 5, 5) + a(by_page(5), "Next"),
    "next starts again": numbers(by_page, 5, 5) + a(by_page(1), "Next page"),
}


@pytest.mark.parametrize("case", LAST)
def test_the_last_page_has_a_pager_and_no_next_link(case):
    pager = pager_of(by_page(5), LAST[case])
    assert (pager.next_url, pager.is_last) == (None, True)


def test_the_marked_number_counts_when_the_address_has_none():
    assert pager_of("/teas", named(numbers(by_page, 5, 5))).is_last


@pytest.mark.parametrize(
    "html", [numbers("javascript:go({})".format, 1, 3), numbers(by_page, 2, 2) + "<button>Next</button>"]
)
def test_a_pager_that_needs_a_script_is_not_at_its_end(html):
    pager = pager_of("/teas", named(html))
    assert (pager.element.attr("class"), pager.next_url, pager.is_last) == ("pagination", None, False)


@pytest.mark.parametrize("link", [a(by_page(2), 2), a("#", "Next"), named(a(by_page(1), "Previous"))])
def test_time_grows_with_the_page(link):
    def seconds(count):
        document = turbohtml.parse(named(link * count))
        return processor_seconds(lambda: find_pager(document, SITE + "/teas"))

    assert seconds(4000) < 30 * seconds(400)
