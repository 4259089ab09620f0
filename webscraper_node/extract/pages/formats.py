"""The page formats. Each turns the parts of a page that are kept into a record's `content`."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from turbohtml import Document, Element

from webscraper_node.extract.html.lookup import every, root_of
from webscraper_node.extract.html.text import HEADINGS, blocks_of, text_of
from webscraper_node.extract.pages.cleaning.litter import callout_titles
from webscraper_node.extract.pages.markdown import turbohtml_engine
from webscraper_node.extract.pages.markdown.gaps import without_gaps
from webscraper_node.extract.pages.markdown.tables import tables_to_lines
from webscraper_node.extract.pages.markdown.tidy import note_code_languages, tidy_for_markdown
from webscraper_node.extract.pages.outline import outline_of_blocks, outline_of_tags
from webscraper_node.extract.pages.tag_filters import keep_only
from webscraper_node.model.column_types import STRING, ColumnType, list_of, map_of, struct_of

# There an underscore is never emphasis, and a search for `max_size` should find it.
_ESCAPE_INSIDE_WORD = re.compile(r"\\_(?<=[^\W_]..)(?=[^\W_])")


class Rendered(NamedTuple):
    content: Any
    wording: str  # its text alone
    outline: Callable[[], str] | None = None  # where the content itself does not show it


class PageFormat(ABC):
    shows_links = False

    @property
    def content_type(self) -> ColumnType:
        return STRING

    @abstractmethod
    def render(self, document: Document, include: Sequence[str]) -> Rendered:
        """`include` has a selector for each included tag, in their order."""

    def render_whole(self, document: Document) -> Rendered:
        """For a document that the included tags do not apply to."""
        return self.render(document, ())

    def render_plain(self, text: str) -> Any:
        """The content of a plain-text or Markdown response, which has no tags to filter."""
        return text


class AsText(PageFormat):
    def render(self, document: Document, include: Sequence[str]) -> Rendered:
        keep_only(document, include)
        tables = document.select("table")
        for title in callout_titles(every(document, HEADINGS)):
            title.tag = "p"
        tables_to_lines(tables)
        blocks = blocks_of(root_of(document))
        text = "\n".join(block.text for block in blocks)
        return Rendered(text, text, lambda: outline_of_blocks(blocks))


@dataclass(frozen=True)
class AsMarkdown(PageFormat):
    engine: str = "turbohtml"
    shows_links: bool = True

    def render(self, document: Document, include: Sequence[str]) -> Rendered:
        note_code_languages(document)
        keep_only(document, include)
        tidy_for_markdown(document, self.shows_links)
        text = document.text
        if self.engine == "markdownify":
            from webscraper_node.extract.pages.markdown import markdownify_engine

            markdown = markdownify_engine.to_markdown(document)
        else:
            markdown = turbohtml_engine.to_markdown(document, text)
        # Where the page itself says `\_`, there is no telling it from an escape.
        if "_" in markdown and "\\" in markdown and not ("\\" in text and "\\_" in text):
            markdown = _ESCAPE_INSIDE_WORD.sub("_", markdown)
        return Rendered(without_gaps(markdown), text)


@dataclass(frozen=True)
class AsTagsJson(PageFormat):
    tags: Sequence[str]

    @property
    def content_type(self) -> ColumnType:
        texts = list_of(STRING)
        return struct_of(dict.fromkeys(self.tags, texts)) if self.tags else map_of(texts)

    def render(self, document: Document, include: Sequence[str]) -> Rendered:
        found = {tag: _texts(document.select(each)) for tag, each in zip(self.tags, include, strict=True)}
        content = {tag: list(texts.values()) for tag, texts in found.items()}
        blocks = [] if include else blocks_of(root_of(document))
        for block in blocks:
            content.setdefault(block.element.tag, []).append(block.text)

        def in_order() -> list[str]:
            if not include:
                return [block.element.tag for block in blocks]
            return [
                tag for match in document.select(", ".join(include)) for tag in found if match in found[tag]
            ]

        return Rendered(content, repr(content), lambda: outline_of_tags(in_order(), content))

    def render_whole(self, document: Document) -> Rendered:
        text = "\n\n".join(block.text for block in blocks_of(root_of(document)))
        return Rendered(self.render_plain(text), text)

    def render_plain(self, text: str) -> dict[str, list[str]]:
        """Its paragraphs go under `p`, or under the first tag where `p` is not among them."""
        home = "p" if "p" in self.tags or not self.tags else self.tags[0]
        paragraphs = [part.strip() for part in re.split(r"\n[ \t\r]*\n", text) if part.strip()]
        return {tag: [] for tag in self.tags} | {home: paragraphs}


def _texts(matches: list[Element]) -> dict[Element, str]:
    """A match inside another has its own entry, and is not repeated in the outer one's."""
    apart = frozenset(matches)
    texts = (text_of(match, apart) or match.attr("alt") or match.attr("content") for match in matches)
    return {match: text for match, text in zip(matches, texts, strict=True) if text}
