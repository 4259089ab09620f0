from datetime import UTC, datetime

import pytest

from webscraper_node.designer.model.pointing import ShownPage, column_name
from webscraper_node.model.values import Response


def page_of(html):
    return ShownPage(
        Response("https://a.test/", 200, {"content-type": "text/html"}, html.encode(), datetime.now(UTC))
    )


@pytest.mark.parametrize(
    ("html", "values"),
    [
        (
            "<div class=card><p>a<p>1</div><div class='card odd'><p>b<p id=it>2</div><div><p>no<p>no</div>",
            "12",
        ),
        (
            "<table><tr><th>N<th>P<tr><td>a<td id=it>1<tr><td>b<td>2</table><table><tr><td>no<td>no</table>",
            "12",
        ),
        ("<ul><li><b>no</b></ul><ol><li><b>1</b><li><b id=it>2</b><li><b>3</b></ol>", "123"),
        ("<ul><li class='w-1/2 css-x1 tea'>1<li class=tea id=it>2</ul>", "12"),
    ],
)
def test_a_click_takes_the_same_value_of_each_repeating_row(html, values):
    page = page_of(html)
    (clicked,) = page.matches("#it")
    rows = page.repeating_row(clicked)
    assert [each.text for each in page.matches(page.selector_in_row(clicked, rows), rows)] == list(values)


def test_a_value_that_does_not_repeat_belongs_to_the_page():
    page = page_of("<h1 class=product__title>Tea</h1><p>Text")
    (clicked,) = page.matches("h1")
    assert page.repeating_row(clicked) is None
    assert (page.selector_in_row(clicked, None), column_name(clicked)) == ("h1.product__title", "title")


def test_the_copy_holds_nothing_that_runs_or_loads():
    copy = page_of(
        "<meta http-equiv=refresh content='0;url=//evil'><base href=//evil><link rel=prefetch href=//evil>"
        "<script>evil()</script><a href=javascript:evil() onclick=evil()>Tea</a><iframe src=//evil></iframe>"
        "<img src=//evil srcset='//evil 2x'><svg onload=evil()><script>evil()</script></svg>"
    ).inert_copy({})
    assert "Tea" in copy
    assert "evil" not in copy
