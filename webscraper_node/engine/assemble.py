"""From `source` and `destination` settings to parts. Nothing further down sees a `Node`."""

from collections.abc import Callable
from functools import partial
from typing import assert_never

from webscraper_node.config.node import Node
from webscraper_node.config.paging import CursorPaging, NextLinkPaging, Paging, StepPaging
from webscraper_node.config.source import ListedSource, RecursiveSource, SitemapSource, UrlsSource
from webscraper_node.config.template import TemplateSource
from webscraper_node.connections.catalog import Connections
from webscraper_node.destinations.baseline import Baseline
from webscraper_node.engine.inputs import is_users_own, parameter_rows, url_entries
from webscraper_node.fetch.trust import Trust
from webscraper_node.journal.journal import Journal
from webscraper_node.placeholders import PAGE
from webscraper_node.sources.images import WithImages
from webscraper_node.sources.listing import Listing
from webscraper_node.sources.pagers import FollowingLinks, Pager, PassingCursor, Stepping
from webscraper_node.sources.paging import Paged
from webscraper_node.sources.recursive import Crawl
from webscraper_node.sources.request_template import RequestTemplate
from webscraper_node.sources.scope import Globs, Scope
from webscraper_node.sources.sitemap import SitemapPages
from webscraper_node.sources.source import Source
from webscraper_node.sources.template import Templated
from webscraper_node.sources.urls import ListedPages
from webscraper_node.values import Request, Task


def build_source(
    node: Node, journal: Journal, trust: Trust, connections: Connections, baseline: Baseline
) -> tuple[Source, Scope]:
    """Nothing is read until the source is asked for its seeds."""
    settings = node.source
    has_routes = node.browser.render != "never"

    def listing(listed: ListedSource) -> Listing:
        on_url = trust.name if is_users_own(listed.urls) else trust.meet
        return Listing(url_entries(node, listed.urls, connections, journal.results), on_url)

    def paged(
        source: Source, paging: Paging | None, fill: Callable[[Task, int], Request] | None = None
    ) -> Source:
        if paging is None:
            return source
        is_trusting = "unexpected_answer" in node.browser.accept
        return Paged(source, scope, _pager(paging, fill), paging, baseline, is_trusting)

    def scope_of(listed: ListedSource, max_depth: int | None = None, same_site: bool = False) -> Scope:
        return Scope(
            journal.first_time,
            listed.include_urls,
            listed.exclude_urls,
            listed.max_urls,
            max_depth,
            same_site,
            has_routes,
        )

    source: Source
    match settings:
        case UrlsSource():
            scope = scope_of(settings)
            source = paged(ListedPages(listing(settings), scope), settings.paging)
        case SitemapSource():
            source = SitemapPages(listing(settings), scope := scope_of(settings))
        case RecursiveSource():
            scope = scope_of(settings, settings.depth, settings.same_domain)
            source = Crawl(listing(settings), scope, Globs(settings.keep_urls))
        case TemplateSource():
            scope = Scope(journal.first_time, has_routes=has_routes)
            templated = _templated(node, settings, scope, trust, connections, journal)
            source = paged(templated, settings.paging, templated.request_for_page)
        case _:
            assert_never(settings)
    return WithImages(source, scope) if node.images.include else source, scope


def _templated(
    node: Node,
    settings: TemplateSource,
    scope: Scope,
    trust: Trust,
    connections: Connections,
    journal: Journal,
) -> Templated:
    template = RequestTemplate(
        settings.url,
        settings.http_method.upper(),
        settings.headers,
        settings.body,
        settings.form,
        connections.secrets,
    )
    if not template.has_fixed_host:
        trust.expect_any_site()
    given = {PAGE: settings.paging.start} if isinstance(settings.paging, StepPaging) else {}
    on_url = trust.name if template.has_fixed_host or is_users_own(settings.parameters) else trust.meet
    return Templated(
        template,
        partial(journal.results.input_rows, partial(parameter_rows, node, settings.parameters, connections)),
        given,
        scope,
        on_url,
    )


def _pager(paging: Paging, fill: Callable[[Task, int], Request] | None) -> Pager:
    match paging:
        case StepPaging():
            return Stepping(paging.start, paging.step, fill)
        case NextLinkPaging():
            return FollowingLinks(may_scroll=paging.json_path is not None)
        case CursorPaging():
            return PassingCursor(paging.parameter)
