import codecs
import gzip
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webscraper_node.extract.html.media import parse_html
from webscraper_node.extract.rows.json_rows import read_json
from webscraper_node.model.values import Response
from webscraper_node.text.decoding import TooLarge, decode_text, inflate

TEXT = "https://example.test/café\nhttps://example.test/crème-brûlée\n"
WRAPPINGS = pytest.mark.parametrize("wbits", [31, 15, -15], ids=["gzip", "zlib", "raw"])


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_is_read_in_whatever_an_editor_saved(codec):
    assert decode_text(TEXT.encode(codec)) == TEXT


@given(st.sampled_from([b"", codecs.BOM_UTF8, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_LE]), st.binary())
def test_any_bytes_give_text_that_can_be_stored(mark, data):
    text = decode_text(mark + data)
    assert text.encode().decode() == text


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
def test_utf_8_is_never_mistaken_for_something_else(text):
    assert decode_text(text.encode()) == text


def test_utf_8_is_recognised_after_a_long_ascii_start():
    text = "https://example.test/page\n" * 100_000 + TEXT
    assert decode_text(text.encode()).endswith(TEXT)


def answer(body, content_type):
    return Response("http://site.test/", 200, {"content-type": content_type}, body, None)


def test_only_html_is_sniffed_as_html():
    text = '["café", "<meta charset=koi8-r>"]'
    assert decode_text(text.encode()) == text
    assert read_json(answer(text.encode(), "text/html"))[0] == "café"


@pytest.mark.parametrize("content_type", ["application/json", "text/plain"])
def test_a_broken_byte_in_json_costs_only_itself(content_type):
    assert read_json(answer('["café", "'.encode() + b'\xff"]', content_type)) == ["café", "\ufffd"]


def test_a_byte_order_mark_outranks_the_declared_charset():
    assert decode_text(TEXT.encode("utf-16"), "koi8-r") == TEXT


def test_html_that_declares_no_encoding_is_read():
    text = "緑茶とほうじ茶の価格です"
    assert parse_html(answer(f"<p>{text}".encode("shift_jis"), "text/html")).text == text


@WRAPPINGS
@pytest.mark.parametrize("size", [0, 1, 2**20, 5 * 2**20])
def test_data_may_expand_exactly_to_the_limit(wbits, size):
    data = (bytes(range(251)) * (size // 251 + 1))[:size]
    packed = zlib.compress(data, 1, wbits)
    assert inflate(packed, size) == data
    with pytest.raises(TooLarge):
        inflate(packed, size - 1)


@WRAPPINGS
def test_data_cut_anywhere_is_an_error(wbits):
    packed = zlib.compress(TEXT.encode(), wbits=wbits)
    for length in range(len(packed)):
        with pytest.raises(zlib.error):
            inflate(packed[:length], 1000)


def test_gzip_members_are_joined_and_padding_is_ignored():
    assert inflate(gzip.compress(b"one ") + gzip.compress(b"two") + b"\0\0\n", 1000) == b"one two"


def test_endless_empty_members_are_too_large():
    with pytest.raises(TooLarge):
        inflate(gzip.compress(b"") * 100_000, 1000)


def test_one_broken_byte_costs_one_character_and_older_encodings_are_still_read():
    assert decode_text("name\nCafé\nThé\n".encode() + b"\xff\n") == "name\nCafé\nThé\n\ufffd\n"
    for text, codec in (
        ("name\nCafé crème\nThé glacé\n", "cp1252"),
        ("名前,値段\n緑茶,五百円です\n", "shift_jis"),
    ):
        assert decode_text(text.encode(codec)) == text


@pytest.mark.parametrize(
    ("rows", "codec"),
    [
        *(
            (rows, "cp1252")
            for rows in ("Tea,£5\nJam,£3", "Tea,¥500", "Pipe ½ in,4\nPipe ¾ in,5", "Sand 1 m³,40")
        ),
        *((rows, "cp1250") for rows in ("Tea,5 zł\nJam,6 zł", "Łódź,1\nMichał,2")),
    ],
)
def test_the_signs_of_prices_and_measures_are_not_taken_for_letters(rows, codec):
    assert decode_text(f"item,price\n{rows}\n".encode(codec)) == f"item,price\n{rows}\n"
    assert parse_html(answer(f"<p>{rows}".encode(codec), "text/html")).text == rows
