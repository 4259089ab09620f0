"""What Word and PowerPoint files share: the ZIP package, its properties, charts, diagrams and equations."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

from lxml import etree
from pptx.opc.package import OpcPackage

from webscraper_node.extract.html.metadata.days import day_in
from webscraper_node.extract.html.metadata.reading import Metadata, first_text, language_of

RELATIONSHIP = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
_MAX_MEMBERS, _MAX_ELEMENTS = 10_000, 2_000_000
_TEXT_PARTS = (".xml", ".rels")
_UNREAD_PARTS = re.compile(r"/(?:embeddings/.*(?:docx?|pptx?|bin)|afchunk.*)$", re.I)
# The strict form of the standard has the same elements under other names.
_STRICT = re.compile(rb'"http://purl\.oclc\.org/ooxml/(\w+)/')
_PARSER = etree.XMLParser(resolve_entities=False)
_SCRIPTS = {"sup": "^", "sub": "_", "den": "/"}


class PackageTooLarge(Exception):
    pass


def main_part(body: bytes, max_bytes: int) -> Any:
    """None for another kind of archive. The libraries get a bounded copy, in which pictures and films are empty."""
    copy, elements = io.BytesIO(), 0
    with zipfile.ZipFile(io.BytesIO(body)) as source, zipfile.ZipFile(copy, "w") as target:
        if not any(name.startswith(("word/", "ppt/")) for name in source.namelist()):
            return None
        if len(members := source.infolist()) > _MAX_MEMBERS:
            raise PackageTooLarge(f"the file has over {_MAX_MEMBERS:,} parts")
        texts = {member for member in members if member.filename.lower().endswith(_TEXT_PARTS)}
        if sum(member.file_size for member in texts) > max_bytes:
            raise PackageTooLarge("the file's unpacked XML is larger than http.max_response_mb")
        for member in {member.filename: member for member in members}.values():
            data = _expanded(source, member) if member in texts else b""
            if (elements := elements + data.count(b"<") - data.count(b"</")) > _MAX_ELEMENTS:
                raise PackageTooLarge(f"the file has over {_MAX_ELEMENTS:,} XML elements")
            target.writestr(
                member.filename, _STRICT.sub(rb'"http://schemas.openxmlformats.org/\1/2006/', data)
            )
    return OpcPackage.open(copy).main_document_part


def _expanded(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """zipfile stops at the stated size only for these methods, and only if it is asked for that size."""
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it is not compressed with Deflate")
    with archive.open(member) as file:
        data = file.read(member.file_size)
    if b"<!ENTITY" in data.replace(b"\0", b""):
        raise ValueError("it declares XML entities")
    return data


def xml_of(part: Any) -> Any:
    return etree.fromstring(part.blob, _PARSER)


def related(owner: Any, *kinds: str) -> list[Any]:
    links = (link for link in owner._rels.values() if not link.is_external)
    return list(dict.fromkeys(link.target_part for link in links if link.reltype.rpartition("/")[2] in kinds))


def properties_of(main: Any) -> tuple[str | None, Metadata]:
    """The title, and the rest."""
    roots = [xml_of(part) for part in related(main.package, "core-properties")]

    def stated(*names: str) -> str | None:
        return first_text(root.findtext(f"{{*}}{name}") or "" for name in names for root in roots)

    language, created = language_of(stated("language") or ""), day_in(stated("created") or "")
    return stated("title"), Metadata(stated("description", "subject"), language, stated("creator"), created)


def note_of(main: Any) -> tuple[str, ...]:
    count = sum(bool(_UNREAD_PARTS.search(part.partname)) for part in main.package.iter_parts())
    return (
        ("embedded_files", f"files that are embedded in the document were not read: {count}") if count else ()
    )


def graphic_rows(graphic: Any, owner: Any, seen: set[Any]) -> Iterator[list[str]]:
    """A row of one cell for each text of a diagram or a chart, and then the chart's data as a table."""
    for reference in graphic.iter("{*}chart", "{*}relIds"):
        name = reference.get(f"{RELATIONSHIP}id") or reference.get(f"{RELATIONSHIP}dm")
        if name not in owner.rels or (part := owner.related_part(name)) in seen:
            continue
        seen.add(part)
        root = xml_of(part)
        texts = ("".join(each.itertext("{*}t", with_tail=False)) for each in root.iter("{*}p"))
        yield from ([text] for text in texts if text.strip())
        yield from _chart_rows(list(root.iter("{*}ser")))


def _chart_rows(all_series: list[Any]) -> Iterator[list[str]]:
    """Series share a table as long as they have the same categories."""
    tables: dict[tuple[tuple[str, str], ...], list[tuple[str, dict[str, str]]]] = {}
    for series in all_series:
        name = " ".join(value.text or "" for value in series.iterfind("{*}tx//{*}v"))
        categories, values = _points(series, "cat", "xVal"), _points(series, "val", "yVal")
        categories |= {index: "" for index in values if index not in categories}
        tables.setdefault(tuple(categories.items()), []).append((name, values))
    for labels, columns in tables.items():
        yield ["", *(name for name, _ in columns)]
        yield from ([label, *(values.get(index, "") for _, values in columns)] for index, label in labels)


def _points(series: Any, *names: str) -> dict[str, str]:
    points: dict[str, str] = {}
    for point in (point for name in names for point in series.iterfind(f"{{*}}{name}//{{*}}pt")):
        index = point.get("idx")
        points[index] = f"{point.findtext('{*}v') or ''} {points.get(index, '')}".strip()
    return dict(sorted(points.items(), key=lambda item: int(item[0])))


def equation_text(element: Any) -> str:
    """On one line, as in `(a+b)/2` or `x^2`."""
    name = etree.QName(element).localname
    if name == "t":
        return element.text or ""
    parts = [equation_text(child) for child in element.iterchildren("{*}*")]
    if name == "d":
        edges = [element.find(f"{{*}}dPr/{{*}}{edge}Chr") for edge in ("beg", "end")]
        start, end = (usual if e is None else e.values()[0] for e, usual in zip(edges, "()", strict=True))
        return f"{start}{', '.join(filter(None, parts))}{end}"
    text = ("; " if name in ("m", "eqArr") else " " if name in ("mr", "func") else "").join(
        filter(None, parts)
    )
    if name == "nary":
        sign = element.find("{*}naryPr/{*}chr")
        return f"{'∫' if sign is None else sign.values()[0]}{''.join(parts[:-1])} {parts[-1]}"
    if name == "rad":
        return f"{''.join(parts[:-1])}√({parts[-1]})"
    if name in ("num", *_SCRIPTS) and text:
        return _SCRIPTS.get(name, "") + (text if len(text) == 1 or text.isdigit() else f"({text})")
    return text
