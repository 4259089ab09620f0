import pytest
import turbohtml

from webscraper_node.extract.html.values.reading import value_text


def text_of_cell(markup, language=""):
    document = turbohtml.parse(f'<html lang="{language}"><table><tr><td>{markup}</td></tr></table>')
    before = document.html
    text = value_text(document.select_one("td"))
    assert document.html == before
    return text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<del>120</del> <ins>100</ins>", "100"),
        ("100<s>120</s>", "100"),
        ("<strike>$120</strike>$99", "$99"),
        ('<span style="color: red; text-decoration: line-through">120</span> 100', "100"),
        ('<span class="mr-1 line-through">120</span><span>100</span>', "100"),
        ('<span class="Card_oldPrice__5z">$120</span> $100', "$100"),
        ('<span class="price price--was">$120</span> $100', "$100"),
        ('<p class="price old">120</p><p class="price new">100</p>', "100"),
        ('<p class="has-old-price"><s>120</s> 100</p>', "100"),
        ("<s>$9.99</s> Free", "Free"),
        ("On <del>Monday</del> Tuesday", "On Tuesday"),
        ("<s>83<sup>30</sup> Lei</s> 70<sup>99</sup> Lei", "70.99 Lei"),
        (
            '<del>$120.00</del> <span class="screen-reader-text">Original price was: $120.00.</span>'
            '<ins>$100.00</ins><span class="screen-reader-text">Current price is: $100.00.</span>',
            "$100.00",
        ),
        ("<del>120</del>", "120"),
        ('<span class="compare-price">€89</span> €98', "€89 €98"),
        ("Was <del>120</del> EUR (10% off)", "Was 120 EUR (10% off)"),
        ('<span class="bold-price">120</span> for 2', "120 for 2"),
        ('<span class="hover:line-through">120</span> for 2', "120 for 2"),
        ('<span class="old">Old town</span> 12', "Old town 12"),
        ('<span class="sr-only">4.5 of 5 stars</span> (123)', "4.5 of 5 stars (123)"),
    ],
)
def test_what_is_struck_out_goes_only_if_something_replaces_it(markup, text):
    assert text_of_cell(markup) == text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("$459<sup>.99</sup>", "$459.99"),
        ("$459<sup>.<!-- -->99</sup>", "$459.99"),
        ("$459<sup>99</sup>", "$459.99"),
        ("$459.<sup>99</sup>", "$459.99"),
        ("<sup>$</sup>1,946<sup>95</sup>", "$1,946.95"),
        ("1.299<sup>99</sup> €", "1.299,99 €"),
        ("12<sup>99 €</sup>", "12.99 €"),
        ("12€<sup>99</sup>", "12.99 €"),
        ("12<sup>€99</sup>", "12.99 €"),
        ('<p class="price">459<sup>99</sup></p>', "459.99"),
        ('<span>459</span>\n <span class="price-cents">99</span>', "459.99"),
        ('<div>459</div><div class="fraction">,99</div> zł', "459,99 zł"),
        ("<span>$</span><span>129</span><span>00</span>", "$129.00"),
        ("<p><span>$</span><span>129</span><span>00</span></p>Add", "$129.00\nAdd"),
        ("<span>25</span><span>,99</span>", "25,99"),
        (
            '<span class="a-offscreen">$15.49</span><span>$<span>15<span class="a-price-decimal">.</span></span>'
            '<span class="a-price-fraction">49</span></span>',
            "$15.49",
        ),
        ("10<sup>12</sup>", "10^12"),
        ("5 km<sup>2</sup>", "5 km^2"),
        ("square miles<sup>2</sup>", "square miles^2"),
        ("21<sup>st</sup>", "21st"),
    ],
)
def test_cents_join_their_amount_and_powers_do_not(markup, text):
    assert text_of_cell(markup) == text


def test_cents_take_the_decimal_mark_of_the_page():
    assert text_of_cell("173<sup>34</sup> Lei", "ro-RO") == "173,34 Lei"


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ('950<sup><a href="#cite_note-3">[3]</a></sup>', "950"),
        ('950<sup><a href="#note">12</a></sup> kg', "950 kg"),
        ('950<a href="#fn1"><sup>1</sup></a>', "950"),
        ('950<a href="#id3">[3]</a>', "950"),
        ("950<sup>[a]</sup><sup>[citation needed]</sup>", "950"),
        ("950<sup>(1)(2)</sup>", "950"),
        ("950<sup>†</sup>", "950"),
        ("950<sup>1</sup>", "950"),
        ("$950<sup>2</sup>", "$950"),
        ("12.3<sup>p</sup>", "12.3"),
        ('$950<sup class="footnote">12</sup>', "$950"),
        ("Population<sup>1</sup>", "Population"),
        ('<sup><a href="#a">[1]</a></sup><sup><a href="#b">[2]</a></sup>', "[1][2]"),
        ('the <a href="#options">[options]</a> part', "the [options] part"),
        ("2<sup>n</sup>", "2^n"),
        ("list<b>[3]</b>", "list[3]"),
    ],
)
def test_footnote_marks_are_no_part_of_a_value(markup, text):
    assert text_of_cell(markup) == text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<span>120</span><span>100</span>", "120\n100"),
        ("<span>120</span> <span>100</span>", "120\n100"),
        ("<b>120</b>&nbsp;100", "120\n100"),
        ("4.6<i></i><span>71</span>", "4.6\n71"),
        ("<span>$120</span><span>45</span>", "$120\n45"),
        ("<span>12</span><span>.5</span>", "12.5"),
        ("<span>1</span><span>&nbsp;</span><span>299</span>", "1 299"),
        ('299<span style="margin-left:.25em">792</span>', "299792"),
        ("120<img src=arrow.png>100", "120\n100"),
        ("120<sup>[1]</sup> 100", "120\n100"),
        ("5 <del>or</del> 200", "5\n200"),
        ('<loading="lazy" class=x>120</loading="lazy">100', "120\n100"),
        ("<mark>20</mark>26", "2026"),
        ("1<!-- -->2<wbr>3", "123"),
        ("<b>3</b> 4-packs", "3 4-packs"),
    ],
)
def test_numbers_in_neighbouring_elements_are_never_joined(markup, text):
    assert text_of_cell(markup) == text
