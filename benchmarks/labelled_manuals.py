"""Manuals from Debian's packages. Each generator's own markup says what a page's content is."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

MANUALS_HELP = "the folder that holds Debian's doc/ and gtk-doc/, such as /usr/share"
NOTHING = ":not(*)"


class Generator(NamedTuple):
    name: str
    content: str  # this and the next are CSS selectors
    footer: str = NOTHING
    navigation: str = NOTHING  # inside the content element

    @property
    def not_content(self) -> str:
        return f"{self.footer}, {self.navigation}"


class Manual(NamedTuple):
    package: str
    folder: str
    generator: Generator

    def pages(self, root: Path, most: int) -> Iterator[tuple[str, bytes]]:
        """The address and bytes of up to `most` pages, spread evenly."""
        folder = root / self.folder
        files = sorted(file for file in folder.rglob("*.html") if file.is_file() and not file.is_symlink())
        count = min(most, len(files))
        for file in (files[number * len(files) // count] for number in range(count)):
            yield f"http://manual.test/{file.relative_to(folder).as_posix()}", file.read_bytes()


_DOCBOOK = Generator("DocBook", "body", ".navfooter", ".navheader")
_DOXYGEN = Generator("Doxygen", "div.contents", "address.footer, li.footer")
_TEXINFO = Generator("Texinfo", "body", "div.header")

_SPHINX = Generator("Sphinx", "[role=main]", "footer, div.footer")

FITTED_ON = (
    Manual("python3.11-doc", "doc/python3.11/html", _SPHINX),
    Manual("python-django-doc", "doc/python-django-doc/html", Generator("Sphinx", "#yui-main", "#ft")),
    Manual("postgresql-doc-15", "doc/postgresql-doc-15/html", _DOCBOOK),
    Manual("debian-reference-en", "debian-reference", _DOCBOOK),
    Manual("libfftw3-doc", "doc/libfftw3-dev/html", _TEXINFO),
    Manual("libjsoncpp-doc", "doc/libjsoncpp-doc", _DOXYGEN),
    Manual("mkdocs-doc", "doc/mkdocs/html", Generator("MkDocs", "[role=main]", "footer")),
    Manual("gnuplot-doc", "doc/gnuplot/htmldocs", Generator("LaTeX2HTML", "body", ".navigation")),
    Manual(
        "libcommons-lang3-java-doc", "doc/libcommons-lang3-java/api", Generator("Javadoc", "main", "footer")
    ),
    Manual("rust-doc", "doc/rust-doc/html/book", Generator("mdBook", "main")),
    Manual("rust-doc", "doc/rust-doc/html/alloc", Generator("rustdoc", "#main-content")),
    Manual(
        "apache2-doc",
        "doc/apache2-doc/manual/en",
        Generator("its own", "#page-content", "#footer", "#quickview, .toplang"),
    ),
    Manual("sqlite3-doc", "doc/sqlite3", Generator("its own", "body", "p:has(#mtimelink)", ".nosearch")),
)
HELD_OUT = (
    Manual("python-scrapy-doc", "doc/python-scrapy-doc/html", _SPHINX),
    Manual("python-attr-doc", "doc/python-attr-doc/html", _SPHINX),
    Manual(
        "python-sqlalchemy-doc",
        "doc/python-sqlalchemy-doc/html",
        Generator("Sphinx", "#docs-body", "#docs-bottom-navigation"),
    ),
    Manual(
        "python-markdown-doc",
        "doc/python-markdown-doc/docs",
        Generator("MkDocs", "[role=main]", "div.footer"),
    ),
    Manual("octave-doc", "doc/octave/octave.html", _TEXINFO),
    Manual("libeigen3-doc", "doc/libeigen3-dev/html", _DOXYGEN),
    Manual("git-doc", "doc/git-doc", Generator("AsciiDoc", "#content", "#footer")),
    Manual("libglib2.0-doc", "gtk-doc/html/glib", Generator("GTK-Doc", "body", ".footer", ".navigation")),
    Manual(
        "libghc-aeson-doc",
        "doc/libghc-aeson-doc/html",
        Generator("Haddock", "#content", "#footer", "#synopsis, #table-of-contents"),
    ),
    Manual("nodejs-doc", "doc/nodejs/api", Generator("its own", "#apicontent")),
)
