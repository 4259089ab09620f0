"""A plan's source, with its paging and its images."""

from functools import partial

from webscraper_node.connections.catalog import Connections
from webscraper_node.destinations.baseline import Baseline
from webscraper_node.engine.build.plan import Plan
from webscraper_node.fetch.policy.trust import Trust
from webscraper_node.journal.queue import Journal
from webscraper_node.sources.images import WithImages
from webscraper_node.sources.pagers import pager_for
from webscraper_node.sources.paging import Paged
from webscraper_node.sources.scope import Scope
from webscraper_node.sources.source import Source, SourceContext, ValueOfSince


def build_source(
    plan: Plan,
    journal: Journal,
    trust: Trust,
    connections: Connections,
    baseline: Baseline,
    since: ValueOfSince | None,
) -> tuple[Source, Scope]:
    """Its own inputs are not read until the source is asked for its seeds."""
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
        since,
    )
    source = plan.new_source(context)
    if paging := plan.source.paging:
        pager = pager_for(paging, getattr(source, "request_for_page", None))
        source = Paged(source, context, pager, paging, baseline, is_trusting=not plan.context.doubts_answers)
    return WithImages(source, scope) if plan.context.with_images else source, scope
