"""The members of a ZIP archive that may hold tables."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from unicodedata import normalize

from webscraper_node.extract.rows.tables.table import BadTable, NotRead
from webscraper_node.model.values import failed
from webscraper_node.text.decoding import TooLarge
from webscraper_node.text.excerpts import excerpt

MAX_MEMBERS, MAX_NESTING = 10_000, 3

_ZIP = (b"PK\x03\x04", b"PK\x05\x06")  # the second is an empty one
_OFFICE_PARTS = {"[Content_Types].xml", "xl/workbook.xml", "content.xml"}
# Without `member`, the first of these that the archive has. Beside data, a .txt or a .pdf is its manual.
_SUFFIXES = (
    (".csv", ".tsv", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".zip"),
    (".txt", ".dat", ".tab"),
    (".html", ".htm", ".pdf"),
)
_MANUALS = ("readme", "license", "licence", "copying")
_TOO_MANY = failed("too_large", f"the archive has over {MAX_MEMBERS:,} members")
_DIRECTORY_ENTRY = b"PK\x01\x02"
_ENCRYPTED = 0x1
_PIECE = 1 << 20


def is_archive(data: bytes, name: str = "it") -> bool:
    """And not a workbook, which is a ZIP file too."""
    if not data.startswith(_ZIP):
        return False
    with _opened(data, name) as archive:
        return _OFFICE_PARTS.isdisjoint(archive.namelist())


class Unpacker:
    """For one response. The limits hold for all the archives inside it together."""

    def __init__(self, patterns: Sequence[str], max_bytes: int, left_out: list[str]) -> None:
        self._room = max_bytes
        self._left_out = left_out
        self._patterns = patterns
        self._count = 0

    def members(self, data: bytes, outer: str = "", depth: int = 1) -> Iterator[tuple[str, bytes]]:
        """Each with its path, in the order of their names."""
        if depth > MAX_NESTING:
            raise NotRead(failed("too_large", f"archives are nested over {MAX_NESTING} deep"))
        with _opened(data) as archive:
            if (count := self._count + len(archive.infolist())) > MAX_MEMBERS:
                raise NotRead(_TOO_MANY)
            self._count = count
            files = [(outer + _name_of(info), info) for info in archive.infolist() if _is_a_file(info)]
            wanted = self._wanted([name for name, _ in files])
            self._left_out += (name for name, _ in files if name not in wanted)
            for name, info in sorted((file for file in files if file[0] in wanted), key=lambda file: file[0]):
                if is_archive(body := self._read(archive, info, name), name):
                    yield from self.members(body, f"{name}/", depth + 1)
                else:
                    yield name, body

    def _wanted(self, names: list[str]) -> set[str]:
        if self._patterns:
            return {
                n for n in names if n.lower().endswith(".zip") or all(is_named(n, p) for p in self._patterns)
            }
        data = [name for name in names if not PurePosixPath(name).name.lower().startswith(_MANUALS)]
        kinds = ({name for name in data if name.lower().removesuffix(".gz").endswith(s)} for s in _SUFFIXES)
        return next(filter(None, kinds), set())

    def _read(self, archive: zipfile.ZipFile, info: zipfile.ZipInfo, name: str) -> bytes:
        """zipfile gives no more than the size that a member states."""
        self._room -= info.file_size
        if self._room < 0:
            raise TooLarge
        if info.flag_bits & _ENCRYPTED:
            raise BadTable(f"{excerpt(name, 200)} is protected by a password")
        if info.compress_type not in (
            zipfile.ZIP_STORED,
            zipfile.ZIP_DEFLATED,
        ):  # it expands others unbounded
            method = zipfile.compressor_names.get(info.compress_type, "an unknown method")  # type: ignore[attr-defined]
            raise BadTable(f"{excerpt(name, 200)} is compressed with {method}, which is not read")
        try:
            with archive.open(info) as member:
                return b"".join(iter(lambda: member.read(_PIECE), b""))
        except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError) as error:
            raise BadTable(f"{excerpt(name, 200)} is damaged ({excerpt(error, 100)})") from None


def _opened(data: bytes, name: str = "it") -> zipfile.ZipFile:
    if data.count(_DIRECTORY_ENTRY) > MAX_MEMBERS:  # before zipfile makes an object for each
        raise NotRead(_TOO_MANY)
    try:
        return zipfile.ZipFile(io.BytesIO(data))
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise BadTable(
            f"{excerpt(name, 200)} is not a spreadsheet or an archive that can be read ({error})"
        ) from None


def _name_of(info: zipfile.ZipInfo) -> str:
    """macOS and Linux write UTF-8 without saying so, and Windows once wrote backslashes."""
    name = info.filename
    with suppress(UnicodeError):
        name = name.encode("cp437").decode()
    return normalize("NFC", name).replace("\\", "/")


def _is_a_file(info: zipfile.ZipInfo) -> bool:
    """And not what macOS or an open Excel leaves beside one."""
    name = _name_of(info)
    return not (name.endswith("/") or PurePosixPath(name).name.startswith((".", "~$")))


def is_named(name: str, pattern: str) -> bool:
    name, pattern = name.casefold(), pattern.casefold().replace("[", "[[]")
    return fnmatchcase(name, pattern) or fnmatchcase(name, f"*/{pattern}")
