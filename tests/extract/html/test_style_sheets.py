import pytest
import turbohtml

from tests.support.growth import processor_seconds
from webscraper_node.extract.html.style_sheets import hidden_by_style_sheet

BODY = (
    "<html class=no-js><div class=card id=c><input type=checkbox checked>"
    "<div class='x y' aria-expanded=true title='a,b{'>text</div></div>"
)


def is_hidden(css):
    hidden = hidden_by_style_sheet(turbohtml.parse(f"<!doctype html><style>{css}</style>{BODY}"))
    return any(each.matches(".x") for each in hidden)


@pytest.mark.parametrize(
    "rule",
    [
        ".card > div{display:block}",
        "@media(min-width:600px){.card>div{display:block}}",
        "@supports (display:grid){@media screen{p, .card div{display:grid}}}",
        ".card [aria-expanded=true]{display:block}",
        "input:checked + div{display:block}",
        "#c *{DISPLAY : flex}",
        "[aria-expanded]{display:block}",
        "div{display:block !important}",
        ".card > :last-child{display:var(--shown)}",
        ".card > div{all:unset}",
        ":is(.card, .box) > div{display:block}",
        ".card:not(.a, .b) > div{display:block}",
        ".card [title='a,b{']{display:block}",
        ".card:open > div{display:block}",
        "/* a } it's */ .card /* b */ > div{content:'}'; display:block}",
        "a{background:url(data:a;b/*)} .card > div{display:block}",
        ".card{color:red; > div{display:block}}",
        ".card{& div{@media (min-width:9em){display:block}}}",
        ".card > div{b{color:red} display:block}",
        "@scope (.card){:scope > div[title]{display:block}}",
        ".card > div{display:block",
        "</style><style media='(min-width:9em)'>.card > div{display:block}",
        ".x:target{display:block}",
    ],
)
def test_a_stronger_rule_shows_it(rule):
    assert not is_hidden(f".x{{display:none}} {rule}")


@pytest.mark.parametrize(
    "css",
    [
        ".card .x{display:none}",
        "div > .x.y{display:none}",
        "#c div{display:none}",
        "a:hover, input + .x{display:none}",
        ".x{display:none} div{display:block}",
        ".x{display:none} .box > div{display:block}",
        ".x{display:none} .x::before, .x:after{display:block}",
        ".x{display:none} .x b{display:block}",
        ".x{display:none} /* .x{display:block} */",
        ".x{display:none} :where(.card) > div{display:block}",
        ".x{display:none !important} #c > div{display:block}",
        ".y{display:flex} .x{display:none}",
        ".card .x{display:none} .x{display:block}",
        ".x{display:none} @keyframes a{50%{display:block}} ..b, >{display:block}",
        ".1a, .x{display:none}",
    ],
)
def test_no_weaker_rule_shows_it(css):
    assert is_hidden(css)


@pytest.mark.parametrize(
    "css",
    [
        ".box .x{display:none}",
        ".no-js .x{display:none}",
        "[aria-expanded]{display:none}",
        ".x:not(.ready){display:none}",
        ".card div{display:none} .card.open div{display:block}",
        ".x{display:none; display:block}",
        ".x{b{display:none}}",
        ".x{display:none}" + ".card{" + "& &, & {" * 200 + "display:block",
    ],
    ids=lambda css: css[:60],
)
def test_what_is_not_surely_hidden_stays(css):
    assert not is_hidden(css)


def test_time_grows_no_faster_than_the_page():
    def seconds(count):
        css = "<style>td .x{display:none} tr.open > * > b{display:block}</style>"
        document = turbohtml.parse(f"{css}<table>{'<tr><td>1<b class=x>2</b>' * count}")
        assert len(hidden_by_style_sheet(document)) == count
        return processor_seconds(lambda: hidden_by_style_sheet(document))

    assert seconds(8000) < 24 * seconds(1000)
