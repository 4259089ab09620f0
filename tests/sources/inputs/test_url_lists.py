import csv
import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webscraper_node import ConfigError
from webscraper_node.connections.storage.s3 import S3Folder
from webscraper_node.sources.inputs.listing import s3_files
from webscraper_node.sources.inputs.url_list import read_list
from webscraper_node.text.secrets import Secrets
from webscraper_node.text.urls import read_typed

A, B = "https://example.test/a", "https://example.test/b?x=1&y=2"


def urls_in(text, name="list"):
    data = text.encode() if isinstance(text, str) else text
    return [entry.text for entry in read_list(data, name) if entry.kind != "other"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_untidy_list_gives_the_clean_urls_and_reports_the_rest(project, site, encoding):
    a, b = site.serve({"/a": "a", "/caf%C3%A9": "b"})
    lines = ["Pages to get", "", f"# {site.url('/no')}", f' "{a}" ', site.url("/café"), a, "urls.txt"]
    (project.folder / "urls.txt").write_bytes("\r\n".join(lines).encode(encoding))
    result = project.run({"file": "urls.txt"})
    assert result.column("url") == [a, b]
    passed_over = [line["found_on"] for line in result.ledger if line["reason"] == "not_a_url"]
    assert passed_over == ["urls.txt:1", "urls.txt:7"]


@pytest.mark.parametrize(
    "text",
    [
        f"{A}\r{B}\x1a",
        f"1. {A}\n• “{B}”,",
        f"{A},{B}",
        f"See {A}. And ({B})!",
        f"[one]({A})\n<{B}>  # two",
        f'["{A}", "{B}"]',
        f"<Pages>\n{A}\u200b\nExample.test {B}",
        "example.test/a\tPrices\nexample.test/b?x=1&y=2",
        "example.test/a, example.test/b?x=1&y=2",
        f"{A} example.test/b?x=1&y=2",
        gzip.compress(f"{A}\n{B}".encode(), mtime=0),
    ],
)
def test_urls_are_found_however_a_text_lists_them(text):
    assert urls_in(text) == [A, B]


@pytest.mark.parametrize(
    ("line", "urls"),
    [
        ("www.example.com/page", ["https://www.example.com/page"]),
        (f"{A}_(b)", [f"{A}_(b)"]),
        (f"{A},b.c", [f"{A},b.c"]),
        (f"{A}.", [f"{A}."]),
        (f"{A}?to={A}", [f"{A}?to={A}"]),
        (f"{A} report.pdf", [f"{A}%20report.pdf"]),
        (f"{A}.html replaces old.html", [f"{A}.html"]),
        ("me@example.test", []),
        ("file:///tmp/page.html", []),
        ("ftp://www.example.test/", []),
    ],
)
def test_a_url_keeps_what_is_its_own(line, urls):
    assert urls_in(line) == urls


def test_the_cells_of_a_csv_file_are_kept_apart():
    assert urls_in(f'url,name\n{A},Tea\n"{A},b";Tea', "list.csv") == [A, f"{A},b"]


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("labels", [[], ["Tea"]])
def test_a_url_in_a_csv_file_keeps_the_separators_that_the_file_does_not_use(separator, labels):
    urls, saved = [A, f"{A}?ids=1,2", f"{A};session=3", f"{A}|4"], io.StringIO()
    csv.writer(saved, delimiter=separator).writerows([url, *labels] for url in ["URL", *urls])
    assert urls_in(saved.getvalue(), "list.csv") == [read_typed(url) for url in urls]


RTF = {
    "Word": r"""{\rtf1\adeflang1025\ansi\ansicpg1252\uc1{\fonttbl{\f0\fbidi \froman\fcharset0{\*\panose 0202}Times;}}
{\*\xmlnstbl {\xmlns1 http://schemas.microsoft.com/office/word/2003/wordml}}{\info{\title www.no.test}}
\pard\plain {\field\fldedit{\*\fldinst {\rtlch\fcs1 \af0 \insrsid1  HYPERLINK "https://exam
ple.test/}{\insrsid2 a" \\o "See www.no.test" \\t "_blank" }{\rtlch {\*\datafield 00d0c9ea}}}{\fldrslt {\cs15\ul www.label.test}}}\sectd
\par {\field{\*\fldinst { HYPERLINK \\l "_Toc1" }}{\fldrslt {Contents}}}
{\field{\*\fldinst { INCLUDEPICTURE "https://no.test/a.png" \\* MERGEFORMAT }}{\fldrslt {}}}
\par \trowd {\insrsid3 https://example.test/b?x=1}{\insrsid4 &y=2\cell Prices\cell }\row {\*\themedata 504b}}""",
    "WordPad": r"""{\rtf1\ansi\ansicpg1252\deff0\nouicompat{\fonttbl{\f0\fnil\fcharset0 Calibri;}}
{\*\generator Riched20 10.0.19041}\viewkind4\uc1
\pard {{\field{\*\fldinst{HYPERLINK <A> }}{\fldrslt{<A>\ul0\cf0}}}}\f0\fs22\par
{{\field{\*\fldinst{HYPERLINK "<B>"}}{\fldrslt{\ul\cf1 Prices}}}}\f0\par
}
"""
    + "\0",
    "TextEdit": r"""{\rtf1\ansi\ansicpg1252\cocoartf2761
\cocoatextscaling0{\fonttbl\f0\fswiss\fcharset0 Helvetica;\f1\fnil\fcharset78 HiraKakuProN-W3;}
{\*\expandedcolortbl;;}
\f1\fs24 \cf0 \'82\'a8 \uc0\u55356 \u57205 \
\f0 {\field{\*\fldinst{HYPERLINK "<A>"}}{\fldrslt Prices}}\
<B>}""",
    "LibreOffice": r"""{\rtf1\ansi\deff3\adeflang1025
{\fonttbl{\f3\froman\fprq2\fcharset0 Liberation Serif{\*\falt Times New Roman};}}
{\stylesheet{\s0\snext0 Normal;}{\*\cs15\ul Hyperlink;}}{\*\generator LibreOffice/7.4}
\pard\plain \s0{{\field{\*\fldinst HYPERLINK "<A>" }{\fldrslt {\cf9\ul\loch
Caf\u233\'e9}}}}
\par \pard\plain {\listtext\pard\plain \u8226\'95\tab}{\loch
<B>}
\par }""",
}


@pytest.mark.parametrize("editor", RTF)
def test_rtf_gives_each_target_once_and_no_label(editor):
    assert urls_in(RTF[editor].replace("<A>", A).replace("<B>", B)) == [A, B]


@pytest.mark.parametrize(
    "text",
    [
        f'<l xmlns="http://no.test/" xmlns:x="http://no.test/x" x:schemaLocation="http://no.test/s"><p to="{A}"/><q>{B}</q></l>',
        f'<l xmlns="{A}"><url>{A}</url><!-- http://no.test/ --><url><![CDATA[ {B} ]]></url></l>',
        f'<group href="{A}">\n<url>example.test/b?x=1&amp;y=2</url></group>',
        f"\n<?xml version='1.0' encoding='UTF-16'?><l>{A}\n{B}</l>",
        f"<urlset><url>{A}</url><url>{B}</url></urlset>",
        f"<list><feed>{A}</feed><feed>{B}</feed></list>",
        f"<!--{' ' * 5000}--><urlset><url><loc>{A}</loc><i:loc>http://no.test/</i:loc></url><url><loc>{B}</loc></url></urlset>",
    ],
    ids=range(7),
)
def test_xml_gives_the_urls_in_its_text_and_attributes(text):
    assert urls_in(text) == [A, B]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (f"<l><url>{A}</url>\n<url>{A[:-4]}", "damaged .line 2"),
        (f"<l><url>{A}</url></l>\n<l><url>{B}</url></l>", "damaged .line 2"),
        (f"<l><url>{A}</url></l>\n{B}", "damaged .line 2"),
        (rf"{{\rtf1 {A}\par {A[:-4]}", "incomplete"),
        (r"{\rtf1 \u99999999 }", "damaged"),
        (gzip.compress(A.encode(), mtime=0)[:-9], "damaged"),
        (b"PK\3\4\x14\0\0\0", "not a text file"),
    ],
)
def test_a_damaged_list_is_refused_rather_than_read_in_part(data, message):
    with pytest.raises(ConfigError, match=f"^list .*{message}"):
        urls_in(data)


@pytest.mark.parametrize("filler", [")", "]", ",", " ", ", a"])
def test_a_huge_line_is_read(filler):
    assert urls_in(f"({A})" + filler * 200_000) == [A]


PIECES = [
    A,
    "www.",
    "a.test",
    "http://",
    "{\\rtf1 ",
    "\\fldinst ",
    "HYPERLINK ",
    "<a>",
    "</a>",
    *"{}()'\",.# \t\n&\\",
]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_gives_web_urls_or_a_message(text):
    try:
        urls = urls_in(text)
    except ConfigError as error:
        assert str(error).startswith("list is damaged")
        assert text.lstrip().startswith(("{\\rtf", "<"))
    else:
        assert all(url.startswith(("http://", "https://")) for url in urls)
    # After a first line of plain text, no line can be damaged or cost another its URL.
    first, *between, last = urls_in(f"{B}\n{text}\n{B}&z=3")
    assert (first, last) == (B, f"{B}&z=3")
    assert all(url.startswith(("http://", "https://")) for url in between)


@pytest.mark.parametrize(
    ("path", "paths"), [("lists", ["/a", "/b"]), ("/lists/", ["/a", "/b"]), ("lists/a.txt", ["/a"])]
)
def test_an_s3_path_gives_its_own_lists_and_no_other(project, site, bucket, path, paths):
    a, b, other = site.serve({"/a": "a", "/b": "b", "/other": "other"})
    objects = {
        "lists/": "",
        "lists/.DS_Store": "\0\0\0\1Bud1",
        "lists/a.txt": a,
        "lists/more/b.xml": f"<url>{b}</url>",
    }
    for key, body in (objects | {"lists-old/a.txt": other, "lists/a.txt.d/": ""}).items():
        bucket.put(key, body)
    assert project.run({"connection": "lake", "bucket": bucket.name, "path": path}).paths == paths


def test_an_s3_folder_is_read_past_the_first_page_of_its_listing(bucket):
    urls = [f"{A}{number:02}" for number in range(20)]
    for url in urls:
        bucket.put(f"lists/{url[-2:]}", url)
    bucket.client.meta.events.register(
        "provide-client-params.s3.ListObjectsV2", lambda params, **_: params.update(MaxKeys=7)
    )
    files = s3_files(S3Folder(bucket.client, bucket.name, "", Secrets()), "lists", "source.urls")
    assert [data.decode() for _, data in files] == urls


def test_an_s3_path_with_nothing_at_it_is_a_mistake(project, bucket):
    bucket.put("lists-old/a.txt", A)
    with pytest.raises(ConfigError, match=f"nothing at s3://{bucket.name}/lists;"):
        project.run({"connection": "lake", "bucket": bucket.name, "path": "lists"})


@pytest.mark.parametrize(
    ("text", "first"),
    [
        (f'"{A} b"', f"{A}%20b"),
        (f"{A} files/2026.zip", f"{A}%20files/2026.zip"),
        (f"{A}?q=green tea&page=2", f"{A}?q=green%20tea&page=2"),
        (f"7\t{A} b\tTea", f"{A}%20b"),
        (f'"{A}" Tea', A),
        (f"{A} - Tea", A),
        (f"{A} # Tea", A),
        (f"{A}/green-tea Sencha", f"{A}/green-tea"),
        (f"{A}/about About us", f"{A}/about"),
        (f"{A} Tea\n{A}/12 Coffee", A),
    ],
)
def test_a_space_is_in_the_url_or_before_a_label(text, first):
    entry = next(read_list(text.encode(), "list"))
    assert (entry.text, entry.kind) == (first, "url")


def test_a_url_that_may_go_on_after_a_space_fails_and_is_not_cut(project, site):
    cut, _, other = site.serve({"/Green": "colour", "/Green%20tea": "tea", "/b": "b"})
    (project.folder / "urls.txt").write_text(f"{cut} tea\n{other}")
    result = project.run({"file": "urls.txt"})
    assert result.column("url") == [other]
    assert "urls.txt:1 has a space" in result.report.losses()[0]
    (project.folder / "urls.csv").write_text(f"url,name\n{cut} tea,Tea\n{other},B")
    assert project.run({"file": "urls.csv"}).column("url") == [f"{cut}%20tea", other]


@pytest.mark.parametrize("name", ["list.txt", "list.csv"])
def test_a_url_that_stands_alone_keeps_its_quotes_and_its_last_character(name):
    paths = {
        "/Rockin'": "/Rockin'",
        '?q="a"': "?q=%22a%22",
        '?q="b"&p=2': "?q=%22b%22&p=2",
        "/娘。": "/%E5%A8%98%E3%80%82",
    }
    assert urls_in("\n".join(A + path for path in paths), name) == [A + each for each in paths.values()]
    paths |= {"?ids=1,2,": "?ids=1,2,", "?a=1;": "?a=1;"}
    quoted = "\n".join('"{}"'.format(A + path.replace('"', '""')) for path in paths)
    assert urls_in(quoted, name) == [A + each for each in paths.values()]
    assert urls_in(f"{A}。\n{A},\n'{A}'", name) == [A] * 3
