"""`source`: which pages to request."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from webscraper_node.config.base import (
    METHOD,
    TAKES_SECRETS,
    ChosenBy,
    Settings,
    or_one_text,
)
from webscraper_node.config.sections.inputs import Urls
from webscraper_node.config.sections.paging import PAGING, Paging, StepPaging, require_page_placeholder
from webscraper_node.config.sections.since import SINCE_FIELD, Since, require_since_placeholder
from webscraper_node.config.sections.template import TemplateSource
from webscraper_node.config.traits import SourceTraits


def _check_glob(glob: str) -> str:
    if not glob.lower().startswith(("*", "http", "file:")):
        raise ValueError(f"{glob!r} can never match, because a glob must match the whole URL; use '*{glob}'")
    return glob


Globs = Annotated[
    list[Annotated[str, AfterValidator(_check_glob)]], or_one_text(re.compile(r"[\r\n]|,\s").split)
]
_MAX_URLS = Field(
    ge=1,
    title="Maximum URLs",
    description="How many pages are queued, start pages included; null for no limit.",
)


class ListedSource(Settings):
    method: str
    urls: Annotated[Urls, TAKES_SECRETS] = Field(
        title="URLs",
        description="A list of URLs, a file that lists them, S3, a SQL query or another node's output.",
    )
    include_urls: Globs = Field(
        [], title="Include URLs", description="Request only URLs that match one of these globs."
    )
    exclude_urls: Globs = Field(
        [], title="Exclude URLs", description="Never request URLs that match one of these globs."
    )
    max_urls: Annotated[int | None, _MAX_URLS] = None

    def _traits(self, builder: str, finds_pages_by: Any, **more: Any) -> SourceTraits:
        traits = SourceTraits(builder, finds_pages_by, self.urls, **more)
        return traits._replace(
            include_urls=self.include_urls, exclude_urls=self.exclude_urls, max_urls=self.max_urls
        )


class UrlsSource(ListedSource, title="List of URLs"):
    method: Annotated[Literal["urls"], METHOD] = "urls"
    paging: Annotated[Paging | None, PAGING] = None
    since: Annotated[Since | None, SINCE_FIELD] = None

    def traits(self) -> SourceTraits:
        return self._traits("sources.urls:ListedPages", "list", paging=self.paging, since=self.since)

    @model_validator(mode="after")
    def _placeholders_are_there(self) -> Self:
        if isinstance(self.paging, StepPaging) and isinstance(self.urls, list):
            require_page_placeholder(all("{page}" in url for url in self.urls))
        if self.since and isinstance(self.urls, list):
            if any("{since:" in url for url in self.urls):
                raise ValueError("{since} can have a format only with method: template; use that")
            require_since_placeholder(all("{since}" in url for url in self.urls))
        return self


class RecursiveSource(ListedSource, title="Recursive crawl"):
    method: Annotated[Literal["recursive"], METHOD]
    max_urls: Annotated[int | None, _MAX_URLS] = 1000
    keep_urls: Globs = Field(
        [], title="Keep URLs", description="Follow every page, but store only those that match these globs."
    )
    depth: int | None = Field(2, ge=0, description="The most clicks from a start page; null for no limit.")
    same_domain: bool = Field(
        True,
        description="Stay on the start pages' host and port. `www.` and the scheme (http or https) are "
        "ignored.",
    )

    def traits(self) -> SourceTraits:
        return self._traits(
            "sources.recursive:Crawl", "links", max_depth=self.depth, stays_on_site=self.same_domain
        )


class SitemapSource(ListedSource, title="Sitemap"):
    method: Annotated[Literal["sitemap"], METHOD]

    def traits(self) -> SourceTraits:
        return self._traits("sources.sitemap:SitemapPages", "sitemap")


Source = Annotated[
    UrlsSource | RecursiveSource | SitemapSource | TemplateSource, ChosenBy("method", default="urls")
]
