"""A large answer is read into Arrow, in pieces. It must give all that it would give if it were small."""

import json
import pickle
import random
from collections import Counter
from datetime import UTC, datetime
from html import escape

import pyarrow as pa

from tests.support.tables import archive, extract
from webscraper_node import RunError
from webscraper_node.columns.arrow import arrow_batch, arrow_schema
from webscraper_node.columns.schema import Survey
from webscraper_node.config.sections.columns import Column
from webscraper_node.engine.finish.batching import Batcher
from webscraper_node.engine.finish.step import AlignedCells
from webscraper_node.engine.guards.health import FillCounter
from webscraper_node.extract.html.grid import MAX_CELLS
from webscraper_node.extract.rows import json_text
from webscraper_node.extract.rows.json_rows import ApiErrors, JsonExtractor
from webscraper_node.extract.rows.tables import large_delimited
from webscraper_node.extract.rows.tables.extractor import TableExtractor
from webscraper_node.journal.results import decode
from webscraper_node.model import compact
from webscraper_node.model.records import ByColumn, is_compact, packed, records_of, unpacked
from webscraper_node.model.values import PagePosition, Problem, Request, Response, ResponseRecords, Task
from webscraper_node.text.criteria import parse_criteria

URL = "http://site.test/data"
CASES = 120
KINDS = [
    lambda r: str(r.randrange(-50, 10**6)),
    lambda r: str(r.randrange(4)),
    lambda r: f"{r.randrange(2000):04}",
    lambda r: f"{r.uniform(-9, 5000):,.2f}",
    lambda r: f"{r.uniform(0, 5000):,.2f}".translate(str.maketrans(",.", ".,")),
    lambda r: f"{r.randrange(1, 999)},{r.randrange(1000):03}",
    lambda r: f"3.{r.randrange(1, 13)}",
    lambda r: repr(r.random() * 10 ** r.randrange(-8, 20)),
    lambda r: repr(r.uniform(1, 5)) + r.choice([""] * 40 + ["1"]),
    lambda r: str(2**53 + r.randrange(-9, 9)),
    lambda r: r.choice(["+5", "−7", "-0", "1 200", "1’000", "8"]),
    lambda r: r.choice(["+.5", "1.5e+3", "2E-2", "-0.0", "1,00,000.5"]),
    lambda r: f"${r.uniform(0, 99):.2f}",
    lambda r: f"{r.randrange(999)} €",
    lambda r: f"{r.choice([2024, 2025, 1000, 2999])}-{r.randrange(1, 13):02}-{r.randrange(1, 29):02}",
    lambda r: f"{r.randrange(1, 14)}/{r.randrange(1, 13)}/2026",
    lambda r: f"2026-03-{r.randrange(1, 29):02}T{r.randrange(24):02}:30{r.choice(['', ':07', ':07.25'])}",
    lambda r: f"2026-03-04 10:{r.randrange(60):02}:00{r.choice(['Z', '+02:00', '-05:30'])}",
    lambda r: r.choice(["true", "FALSE"]),
    lambda r: f"10.0.{r.randrange(256)}.{r.randrange(256)}",
    lambda r: (
        r.choice(["green tea", "Cafe\u0301", "a\xa0b", "茶 🍵", "summer", "x;y|z"]) + str(r.randrange(99))
    ),
    lambda r: r.choice(['say "hi"', "two\nlines", "a,b", "cr\r\nlf", "plain"]),
]
STRAYS = [
    *(
        "",
        "",
        "",
        " ",
        " 7 ",
        "\u20031",
        "n/a",
        "Total",
        '="007"',
        "\ufeff1",
        "1.5",
        "9" * 20,
        "0.1234567890123456",
    ),
    *("2026-02-30", "0000-01-01", "3026-01-01T10:00", "2026-01-01T24:00", "2026-01-01T10:00Z", "2026-01-01"),
]
ODD_LINES = [
    *(
        "",
        "",
        ",,",
        "Total,12",
        "TOTAL,,",
        "Source: the shop",
        "a,b,c,d,e,f,g",
        "kg,%",
        "short",
        '""',
        "---,---",
    ),
    *('5" pipe,1', '1, "a,b"', '"open,1', '"a"b,2', r'"a \"b\"",3'),
]
CRITERIA = [
    "",
    "",
    "",
    "header_rows=1",
    "header_rows=0",
    "skiprowcount=2",
    "copywhenblank=name",
    "excludecolumns=name",
]
PINS = [
    *({"type": kind} for kind in ("integer", "float", "decimal", "date", "timestamp", "boolean", "string")),
    {"type": "float", "null_values": ["n/a"]},
    {"regex": r"(\d+)"},
    {"decimal_mark": ","},
]


def columns_of_texts(chance):
    height, columns = chance.randrange(1, 60), []
    for kind in chance.choices(KINDS, k=chance.randrange(1, 6)):
        stray, share = chance.choice(STRAYS), chance.choice([0, 0, 0.05, 0.3])
        columns.append([stray if chance.random() < share else kind(chance) for _ in range(height)])
    return columns


def delimited(chance):
    separator, quotes_all = chance.choice(",,,;\t|"), chance.random() < 0.2

    def line(cells):
        return separator.join(
            '"' + c.replace('"', '""') + '"' if quotes_all or set(c) & set(f'"\r\n{separator}') else c
            for c in cells
        )

    columns = columns_of_texts(chance)
    header = line([chance.choice(["name", "name", ""]), "price", "version", "day", "size"][: len(columns)])
    lines = [header, *map(line, zip(*columns, strict=True))]
    for odd in chance.choices([*ODD_LINES, header], k=chance.choice([0, 0, 1, 2, 4])):
        at = chance.choice([0, 1, len(lines), len(lines), chance.randrange(len(lines))])
        lines.insert(at, odd.replace(",", separator))
    start = chance.choice(["", "", "", "\ufeff", f"sep={separator}\n", "Sales report\n\n"])
    text = start + chance.choice(["\n", "\n", "\r\n", "\r"]).join(lines) + chance.choice(["", "\n", "\n\x1a"])
    data = text.encode(chance.choice(["utf-8"] * 6 + ["utf-16", "cp1252"]), "replace")
    return data.replace(b"7", b"\xc37\xa9", 1) if chance.random() < 0.1 else data


def json_answer(chance):
    kinds = [
        *chance.sample(KINDS, 4),
        lambda r: r.randrange(-9, 10 ** r.choice([3, 3, 3, 17])),
        lambda r: round(r.uniform(-9, 9), 2),
        lambda r: r.random() * 10 ** r.randrange(-12, 30),
        lambda r: r.choice([1, 1.0, 2.5]),
        lambda r: r.choice([True, False]),
        lambda r: {"id": r.randrange(9), "tags": [{"id": 1}, {"id": "},{"}]},
    ]
    names = chance.sample(["id", "items", "day", "lines", "_url", "", "note"], chance.randrange(1, 5))
    fields, rows = dict(zip(names, chance.choices(kinds, k=4), strict=False)), []
    stray, share = chance.choice([None, None, "", 2**64, 0.5, "\ud83d", []]), chance.choice([0, 0.02, 0.3])
    for _ in range(chance.randrange(2, 50)):
        own = chance.sample(names, chance.randrange(len(names) + 1)) if chance.random() < share else names
        rows.append({name: stray if chance.random() < share else fields[name](chance) for name in own})
    if chance.random() < 0.1:
        rows.insert(chance.randrange(len(rows)), chance.choice([None, 5, [1]]))
    listed = json.dumps(rows, indent=chance.choice([None, 1]))
    path, text = chance.choice(
        [
            *[(None, listed)] * 3,
            (None, "\n".join(map(json.dumps, rows))),
            (None, listed[:-1] + chance.choice(["", ",]", "] x", "]\n[]"])),
            ("data.items", f'{{"errors": [], "data": {{"items": {listed}, "n": 1}}}}'),
            ("data.items", f'{{"old": {{"items": [{{"a": 1}}]}}, "data": {{"items": {listed}}}}}'),
            ("items", f'\ufeff{{"items": {listed}, "errors": {chance.choice(["null", "[404]"])}}}'),
            ("items", f'{{"items": {listed}, "items": [{{"a": 1}}]}}'),
            ("items[1:]", f'cb({{"items": {listed}}});'),
        ]
    )
    return path, text.encode()


def outcome(extractor, task, body, strings, pins):
    """All that a run takes from an answer, and whether that was in Arrow."""
    found = extractor.extract(task, Response(URL, 200, {}, body, datetime(2026, 1, 2, tzinfo=UTC)))
    if isinstance(found, Problem) or not found.records:
        return repr(found if isinstance(found, Problem) else found._replace(records=())), False
    records = unpacked(decode(packed(found.records).data))
    said = [list(records), found.names, found.note, found.text_hash if task.page else found.text_hash is None]
    responses = [ResponseRecords(1, 1, URL, 0, records, {"shop": "north"}, False, 0)]
    if "row" in extractor.columns:
        responses = AlignedCells().apply([*responses, responses[0]._replace(position=2)])
    batches = pickle.loads(pickle.dumps(list(Batcher(extractor.columns, found.names, {}).batches(responses))))
    survey = Survey(extractor.columns, pins, lambda name: strings)
    for untyped in batches:
        survey.add(*untyped)
    schema = survey.schema()
    said += [schema.columns, schema.notes, schema.drift, schema.settled]
    counter, typed, stored = FillCounter(schema.columns, (), by_host=True), [], []
    try:
        for untyped in batches:
            counter.add(batch := schema.typed(*untyped), untyped.urls)
            for part in compact.cut(batch, 16):
                typed += records_of(part)
                stored += arrow_batch(part, arrow_schema(schema.columns)).to_pylist()
        said += [typed, stored, counter.fills()]
    except RunError as error:
        said.append(str(error))
    is_in_arrow = isinstance(records, ByColumn) and is_compact(records.batch)
    return repr(said).replace("zoneinfo.ZoneInfo(key='UTC')", "datetime.timezone.utc"), is_in_arrow


def compare(monkeypatch, chance, extractor, body, strings):
    pins = {name: Column(**chance.choice(PINS)) for name in ("price", "id") if chance.random() < 0.25}
    page = PagePosition(1, 1, Request(URL)) if chance.random() < 0.15 else None
    job = extractor, Task(Request(URL), page=page), body, strings, pins
    small, _ = outcome(*job)
    with monkeypatch.context() as patch:
        patch.setattr(compact, "LARGE_BYTES", chance.choice([0] * 5 + [10**9]))
        patch.setattr(compact, "LARGE_CELLS", 0)
        patch.setattr(large_delimited, "PIECE_BYTES", chance.choice([1, 130, 400, 10**6]))
        patch.setattr(json_text, "PIECE_BYTES", chance.choice([1, 130, 10**6]))
        large, is_in_arrow = outcome(*job)
    assert large == small, body
    return is_in_arrow


def test_a_delimited_file_gives_the_same_whether_it_is_large_or_small(monkeypatch):
    in_arrow = Counter()
    for chance in map(random.Random, range(CASES)):
        body, criteria = delimited(chance), chance.choice(CRITERIA)
        if chance.random() < 0.1:
            body, criteria = archive({"a.csv": body, "b.csv": delimited(chance)}), "all=true"
        extractor = TableExtractor(
            parse_criteria(criteria), chance.random() < 0.1, chance.random() < 0.2, 1 << 20
        )
        in_arrow[compare(monkeypatch, chance, extractor, body, "text")] += 1
    assert in_arrow[True] > CASES / 2


def html_page(chance):
    def row(cells, tag="td"):
        forms = chance.choices(
            ["{}"] * 9 + ["<a href=x>{}</a>", "{}<sup>[1]</sup>", "<b>{}</b>"], k=len(cells)
        )
        return "<tr>" + "".join(
            f"<{tag}>{form.format(escape(c))}" for form, c in zip(forms, cells, strict=True)
        )

    columns = columns_of_texts(chance)
    header = row(["name", "price", "version", "day", "size"][: len(columns)], chance.choice(["th", "td"]))
    lines = [header, *map(row, zip(*columns, strict=True))]
    odd = [row(line.split(",")) for line in ODD_LINES] + [
        "<tr><td colspan=9>Teas",
        "<tr><td rowspan=2>$",
        "<tfoot>",
    ]
    for line in chance.choices([*odd, header], k=chance.choice([0, 0, 1, 2, 4])):
        lines.insert(chance.choice([0, 1, len(lines), chance.randrange(len(lines))]), line)
    return f"<meta charset=utf-8><table>{''.join(lines)}</table>".encode()


def test_an_html_table_gives_the_same_whether_it_is_large_or_small(monkeypatch):
    in_arrow = Counter()
    for chance in map(random.Random, range(CASES)):
        criteria = parse_criteria(chance.choice(CRITERIA))
        extractor = TableExtractor(criteria, chance.random() < 0.1, chance.random() < 0.2, 1 << 20)
        in_arrow[compare(monkeypatch, chance, extractor, html_page(chance), "text")] += 1
    assert in_arrow[True] > CASES / 2


def test_a_column_that_was_saved_as_an_arrow_stream_is_still_read():
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, pa.schema({"": pa.string()})) as writer:
        writer.write_table(pa.table({"": ["tea", None]}))
    stream = sink.getvalue().to_pybytes()
    assert list(unpacked({"name": ("arrow", [stream[:9], stream[9:]])})) == [{"name": "tea"}, {"name": None}]


def test_json_gives_the_same_whether_it_is_large_or_small(monkeypatch):
    in_arrow = Counter()
    for chance in map(random.Random, range(CASES)):
        path, body = json_answer(chance)
        errors, explode = ApiErrors(chance.choice([None, "errors"]) if path else None), chance.random() < 0.1
        extractor = JsonExtractor(path, errors, None, ("lines",) * explode, chance.random() < 0.2)
        in_arrow[compare(monkeypatch, chance, extractor, body, "json")] += 1
    assert in_arrow[True] > CASES / 2


def test_only_the_size_of_a_csv_bounds_its_cells():
    names = ",".join(f"q{letter}" for letter in "abcdefghijklmnopqrstuvwxy")
    rows = MAX_CELLS // 25 + 1
    assert len(extract(f"{names}\n" + f"{'1,' * 24}2\n" * rows).records) == rows
    assert extract(f"{names}\n" + "1,2\n" * 600_000).reason == "too_large"  # nearly all would be padding
