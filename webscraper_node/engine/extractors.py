"""From `output` settings to extractors."""

import re
from typing import assert_never

from webscraper_node.config.node import Node
from webscraper_node.config.output import MarkdownOutput, Output, PageOutput, TagsJsonOutput, TextOutput
from webscraper_node.config.paging import CursorPaging, NextLinkPaging
from webscraper_node.config.rows import FieldsOutput, JsonOutput, PayloadOutput, TableOutput
from webscraper_node.config.source import RecursiveSource
from webscraper_node.criteria import parse_criteria
from webscraper_node.extract.extractor import Extractor, RecordExtractor
from webscraper_node.extract.fields import Field, FieldsExtractor
from webscraper_node.extract.image import ImageExtractor
from webscraper_node.extract.json_rows import ApiErrors, JsonExtractor, PayloadExtractor
from webscraper_node.extract.next_page import NextInJson, NextLink, WithPaging
from webscraper_node.extract.obstacles import Checked
from webscraper_node.extract.onward import WithLinks
from webscraper_node.extract.page import PageExtractor
from webscraper_node.extract.page_images import image_format
from webscraper_node.extract.renderers import AsMarkdown, AsTagsJson, AsText, Renderer
from webscraper_node.extract.sitemap import SitemapExtractor
from webscraper_node.extract.tables.extractor import TableExtractor
from webscraper_node.values import Role


def build_record_extractor(node: Node) -> RecordExtractor:
    match output := node.output:
        case MarkdownOutput():
            return _pages(node, output, AsMarkdown(output.engine, output.links))
        case TextOutput():
            return _pages(node, output, AsText())
        case TagsJsonOutput():
            return _pages(node, output, AsTagsJson(output.include_tags))
        case TableOutput():
            criteria = parse_criteria(output.criteria)
            return TableExtractor(
                criteria, output.layout == "cells", output.footers, node.http.max_response_bytes
            )
        case FieldsOutput():
            return FieldsExtractor(output.rows, {name: Field(**dict(f)) for name, f in output.fields.items()})
        case JsonOutput():
            return JsonExtractor(output.rows, _api_errors(node, output.error))
        case PayloadOutput():
            return PayloadExtractor(_api_errors(node, output.error))
        case _:
            assert_never(output)


def _pages(node: Node, output: PageOutput, renderer: Renderer) -> PageExtractor:
    return PageExtractor(
        renderer,
        output.include_tags,
        output.exclude_tags,
        output.main_only,
        with_links=isinstance(node.source, RecursiveSource),
        with_images=node.images.include,
        image_formats=_image_formats(node),
        with_metadata=output.metadata,
        with_outline=output.drops_repeated or getattr(output, "chunk", None) is not None,
    )


def _api_errors(node: Node, path: str | None) -> ApiErrors:
    return ApiErrors(path, are_guessed="unexpected_answer" not in node.browser.accept)


def _whole_rows(output: Output) -> str | None:
    if isinstance(output, FieldsOutput):
        return output.rows or "main, body:not(:has(main))"
    if isinstance(output, TableOutput):
        return "table" if parse_criteria(output.criteria).excluded else None
    rows = getattr(output, "rows", None)
    return rows if rows and not re.fullmatch(r"[\w.]+", rows) else None


def _image_formats(node: Node) -> frozenset[str]:
    return frozenset(map(image_format, node.images.formats))


def build_extractors(node: Node, pages: Extractor | None = None) -> dict[Role, Extractor]:
    """`pages` reads the pages instead of the output's own extractor."""
    pages = pages or build_record_extractor(node)
    output, browser, is_crawl = node.output, node.browser, isinstance(node.source, RecursiveSource)
    is_json, gives_rows = isinstance(output, JsonOutput | PayloadOutput), not isinstance(output, PageOutput)
    if not is_json:
        rows = getattr(output, "rows", None)
        pages = Checked(
            pages, browser.render, browser.accept, bool(node.http.auth), gives_rows, rows, is_crawl
        )
    if is_crawl and gives_rows:
        pages = WithLinks(pages)
    if paging := getattr(node.source, "paging", None):
        next_page: NextLink | NextInJson | None = None
        if getattr(paging, "json_path", None):
            next_page = NextInJson(paging.json_path, isinstance(paging, CursorPaging))
        elif isinstance(paging, NextLinkPaging):
            next_page = NextLink(paging.selector)
        pages = WithPaging(pages, next_page, paging.total, is_json, _whole_rows(output))
    sitemaps = SitemapExtractor(node.http.max_response_bytes)
    return {
        "page": pages,
        "image": ImageExtractor(_image_formats(node)),
        "sitemap": sitemaps,
        "robots": sitemaps,
    }
