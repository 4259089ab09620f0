"""A plan's source, with its paging and its images."""

from collections.abc import Callable
from functools import partial

from webscraper_node.connections.catalog import Connections
from webscraper_node.destinations.baseline import Baseline
from webscraper_node.engine.build.plan import Plan
from webscraper_node.fetch.policy.trust import Trust
from webscraper_node.journal.queue import Journal
from webscraper_node.sources.images import WithImages
from webscraper_node.sources.paging.paged import Paged
from webscraper_node.sources.paging.pagers import pager_for
from webscraper_node.sources.scope import Scope
from webscraper_node.sources.source import Source, SourceContext, ValueOfSince


def build_source(
    plan: Plan,
    journal: Journal,
    trust: Trust,
    connections: Connections,
    baseline: Baseline,
    since: ValueOfSince | None,
) -> tuple[Source, Scope, Callable[[], Source]]:
    """Its own inputs are not read until the source is asked for its seeds. The function makes its scout."""
    scope = Scope(journal.seen("urls"), plan.source, has_routes=plan.browser.render != "never")
    for origin in plan.inputs.named_upstream(connections):
        trust.inherit(origin)
    context = SourceContext(
        scope,
        partial(plan.inputs.urls, connections, journal.results),
        partial(journal.results.input_rows, partial(plan.inputs.parameters, connections)),
        plan.inputs.are_the_users_own,
        trust,
        connections.secrets,
        lambda purpose: journal.seen(purpose).first_time,
        plan.inputs.folder,
        since,
    )
    source = plan.new_source(context)
    if paging := plan.source.paging:
        pager = pager_for(paging, getattr(source, "request_for_page", None))
        source = Paged(
            source,
            context,
            pager,
            paging,
            baseline,
            journal.page_at,
            is_trusting=not plan.context.doubts_answers,
        )
    return _with_images(plan, source, scope), scope, partial(_scout, plan, journal, context)


def _scout(plan: Plan, journal: Journal, context: SourceContext) -> Source:
    scope = context.scope.for_scout(journal.seen("scouted_urls"))
    own = context._replace(scope=scope, seen=lambda purpose: journal.seen(f"scouted_{purpose}").first_time)
    return _with_images(plan, plan.new_source(own), scope)


def _with_images(plan: Plan, source: Source, scope: Scope) -> Source:
    return WithImages(source, scope) if plan.context.with_images else source
