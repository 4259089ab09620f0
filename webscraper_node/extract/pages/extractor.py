"""A response to one record of a page format."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import turbohtml

from webscraper_node.extract.extractor import OutputContext
from webscraper_node.extract.html.aliases import Likeness, aliases_of, likeness_of
from webscraper_node.extract.html.grid import TableTooLarge
from webscraper_node.extract.html.images import choose_sources, drop_images_without_source, images_in
from webscraper_node.extract.html.links import Links, Resolver
from webscraper_node.extract.html.media import is_html, parse_html, read_text, reject_page_early
from webscraper_node.extract.html.metadata.reading import METADATA_COLUMNS, Metadata, language_of, metadata_of
from webscraper_node.extract.html.text import HEADINGS, spell_out_inline, text_of
from webscraper_node.extract.html.values.number_seams import fix_number_seams
from webscraper_node.extract.pages.document import HAS_PAGE_MARKS, ConvertedDocument, without_page_marks
from webscraper_node.extract.pages.formats import AsMarkdown, AsTagsJson, AsText, PageFormat
from webscraper_node.extract.pages.main_content.subject import subject_of
from webscraper_node.extract.pages.office.reading import (
    is_office,
    may_be_office,
    read_office,
    reject_office_early,
)
from webscraper_node.extract.pages.outline import OUTLINE, outline_of
from webscraper_node.extract.pages.pdf.reading import is_pdf, read_pdf, reject_pdf_early
from webscraper_node.extract.pages.tag_filters import apply_filters
from webscraper_node.extract.rows.records import hash_of
from webscraper_node.model.column_types import INTEGER, STRING, TIMESTAMP, Columns, list_of, struct_of
from webscraper_node.model.records import EncodedPage, content_hash
from webscraper_node.model.values import Extraction, Problem, Response, Task, failed

if TYPE_CHECKING:  # a worker starts without Pydantic
    from webscraper_node.config.sections.output import MarkdownOutput, TagsJsonOutput, TextOutput

IMAGES = list_of(
    struct_of(
        {"url": STRING, "alt": STRING, "format": STRING}
        | {"width": INTEGER, "height": INTEGER, "bytes": INTEGER, "path": STRING}
    )
)

_MARKDOWN_TITLE = re.compile(r"\A\s*# +(.+)")
_DOCUMENT_TAGS = frozenset(
    (*HEADINGS, "p", "ul", "ol", "li", "table", "tr", "th", "td", "pre", "blockquote", "a")
)


class _Page(NamedTuple):
    title: str | None
    content: Any
    wording: str  # the text alone, which unlike the content is the same at whatever URL it is served
    links: Sequence[str] = ()
    images: dict[str, str] | None = None
    metadata: Metadata | None = None
    outline: Callable[[], str] | None = None
    note: Sequence[str] = ()
    likeness: Likeness | None = None
    has_page_marks: bool = False


@dataclass(frozen=True)
class PageExtractor:
    renderer: PageFormat
    include_tags: Sequence[str] = ()
    exclude_tags: Sequence[str] = ()
    main_only: bool = False
    with_links: bool = False
    with_images: bool = False
    image_formats: frozenset[str] = frozenset(("jpeg", "png"))
    with_metadata: bool = False
    with_outline: bool = False
    with_page_marks: bool = False
    max_bytes: int = OutputContext().max_bytes

    @staticmethod
    def reject_early(media_type: str, start: bytes) -> Problem | None:
        if is_pdf(media_type, start):
            return reject_pdf_early()
        if is_office(media_type, start):
            return reject_office_early(media_type)
        return None if may_be_office(media_type, start) else reject_page_early(media_type, start)

    @property
    def columns(self) -> Columns:
        return {
            "url": STRING,
            "final_url": STRING,
            "status": INTEGER,
            "title": STRING,
            "content": self.renderer.content_type,
            "content_type": STRING,
            "depth": INTEGER,
            "fetched_at": TIMESTAMP,
            "content_hash": STRING,
            **(METADATA_COLUMNS if self.with_metadata else {}),
            **({"images": IMAGES} if self.with_images else {}),
        }

    def extract(self, task: Task, response: Response) -> Extraction | Problem:
        try:
            page = self._read(response)
        except TableTooLarge as error:
            return failed("too_large", str(error))
        if isinstance(page, Problem):
            return page
        is_text = isinstance(page.content, str)
        content = page.content.encode() if is_text else page.content
        record = {
            "url": task.request.url,
            "final_url": response.final_url,
            "status": response.status,
            "title": page.title,
            "content": content,
            "content_type": response.media_type or None,
            "fetched_at": response.fetched_at,
            "content_hash": content_hash(content),
        }
        if self.with_metadata:
            record |= (page.metadata or Metadata())._asdict()
            record["language"] = record["language"] or language_of(
                response.headers.get("content-language", "")
            )
        if self.with_outline:
            record[OUTLINE] = page.outline() if page.outline else outline_of(page.content)
        if page.has_page_marks:
            record[HAS_PAGE_MARKS] = True
        images = page.images or {}
        if self.with_images:
            record["images"] = [{"url": url, "alt": alt} for url, alt in images.items()]
        says_something = images or (
            page.content and not page.content.isspace() if is_text else any(page.content.values())
        )
        text_hash = hash_of(" ".join([page.wording, *images])) if says_something else None
        aliases = aliases_of(response, page.likeness, text_hash) if self.with_links else [response.final_url]
        records = EncodedPage(record) if is_text else [record]
        return Extraction(
            records, page.links, list(images), aliases=aliases, text_hash=text_hash, note=page.note
        )

    def _read(self, response: Response) -> _Page | Problem:
        media_type, body = response.media_type, response.body
        if is_pdf(media_type, body):
            converted = reject_pdf_early() or read_pdf(body)
        elif is_office(media_type, body):
            converted = read_office(body, self.max_bytes)
        elif problem := reject_page_early(media_type, body):
            return problem
        else:
            return self._read_html(response) if is_html(response) else self._read_plain(response)
        return (
            converted
            if isinstance(converted, Problem)
            else self._read_document(converted, response.final_url)
        )

    def _read_document(self, converted: ConvertedDocument, url: str) -> _Page:
        """Included tags that were chosen for a site's layout, such as `article`, would leave nothing of it."""
        has_marks = self.with_page_marks and converted.has_pages
        document = turbohtml.parse(converted.html if has_marks else without_page_marks(converted.html))
        heading = document.select_one("h1")
        title = converted.title or (
            " ".join(without_page_marks(text_of(heading)).split()) if heading else None
        )
        is_filtered = _DOCUMENT_TAGS.issuperset(self.include_tags)
        include = apply_filters(document, self.include_tags if is_filtered else (), self.exclude_tags)
        spell_out_inline(document)
        if self.renderer.shows_links:
            Links(document, Resolver(document, url)).make_absolute()
        render = self.renderer.render
        content, wording, outline = (
            render(document, include) if is_filtered else self.renderer.render_whole(document)
        )
        return _Page(
            title or None,
            content,
            wording,
            (),
            None,
            converted.metadata,
            outline,
            converted.note,
            has_page_marks=has_marks,
        )

    def _read_html(self, response: Response) -> _Page:
        document = parse_html(response)
        resolver = Resolver(document, response.final_url)
        links = Links(document, resolver) if self.with_links or self.renderer.shows_links else None
        followable = links.followable() if links and self.with_links else ()
        likeness = likeness_of(document, resolver, links) if links and self.with_links else None
        title = document.select_one("title:not(svg *)")
        title_text = " ".join(title.text.split()) if title else None
        metadata = metadata_of(document, resolver) if self.with_metadata else None
        subject = subject_of(document) if self.main_only else None
        include = apply_filters(document, self.include_tags, self.exclude_tags)
        if subject:
            from webscraper_node.extract.pages.main_content.pruning import keep_main_content

            keep_main_content(document, subject, lambda: parse_html(response).html)
        if self.with_images or self.renderer.shows_links:
            choose_sources(document, resolver, self.image_formats)
        else:
            drop_images_without_source(document)
        fix_number_seams(document)
        spell_out_inline(document)
        if links and self.renderer.shows_links:
            links.make_absolute()
        images = images_in(document, ", ".join(include)) if self.with_images else None
        content, wording, outline = self.renderer.render(document, include)
        return _Page(
            title_text or None, content, wording, followable, images, metadata, outline, likeness=likeness
        )

    def _read_plain(self, response: Response) -> _Page:
        text = read_text(response).replace("\r\n", "\n")
        heading = _MARKDOWN_TITLE.match(text) if response.media_type != "text/plain" else None
        title, content = heading[1].strip() if heading else None, self.renderer.render_plain(text)
        return _Page(title, content, text, outline=lambda: outline_of(content, as_served=True))


def build(output: "MarkdownOutput | TextOutput | TagsJsonOutput", context: OutputContext) -> PageExtractor:
    renderer: PageFormat
    if output.format == "markdown":
        renderer = AsMarkdown(output.engine, output.links)
    else:
        renderer = AsText() if output.format == "text" else AsTagsJson(output.include_tags)
    traits = output.traits()
    return PageExtractor(
        renderer,
        output.include_tags,
        output.exclude_tags,
        output.main_only,
        with_links=context.follows_links,
        with_images=context.with_images,
        image_formats=context.image_formats,
        with_metadata=output.metadata,
        with_outline=bool(traits.drops_repeated or traits.chunk),
        with_page_marks=bool(traits.chunk),
        max_bytes=context.max_bytes,
    )
