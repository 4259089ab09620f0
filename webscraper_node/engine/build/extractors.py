"""The extractor for each role. A page's is the output's own, inside those that the source needs."""

from webscraper_node.engine.build.plan import Plan
from webscraper_node.extract.checks.blocked_pages import WithChecks
from webscraper_node.extract.crawl_links import WithLinks
from webscraper_node.extract.extractor import Extractor
from webscraper_node.extract.gzipped import WithGunzip
from webscraper_node.extract.image import ImageExtractor
from webscraper_node.extract.rows.constants import WithConstants
from webscraper_node.extract.rows.python.printing import WithMaskedPrinting
from webscraper_node.extract.rows.xml.document import WithXmlParsed
from webscraper_node.extract.sitemap import SitemapExtractor
from webscraper_node.model.values import Role
from webscraper_node.text.secrets import Secrets


def build_extractors(plan: Plan, secrets: Secrets) -> dict[Role, Extractor]:
    pages: Extractor = plan.extractor
    source, output, browser = plan.source, plan.output, plan.browser
    if output.function:
        pages = WithMaskedPrinting(pages, secrets)
    if output.reads == "html":
        has_login = bool(plan.http.auth)
        pages = WithChecks(
            pages,
            browser.render,
            browser.accept,
            has_login,
            output.gives_rows,
            output.row_selector,
            source.follows_links,
        )
    if source.follows_links and output.record != "page":
        pages = WithLinks(pages)
    if source.paging:
        from webscraper_node.extract.next_page import with_paging  # slow to import

        pages = with_paging(pages, source.paging, output.reads == "json", output.whole_rows)
    if output.reads == "json" and output.gives_rows:
        pages = WithGunzip(pages, plan.context.max_bytes)
    if source.paging and output.reads == "xml":
        pages = WithXmlParsed(pages, plan.context.max_bytes)
    if any(value is not None for value in output.fields.values()):
        pages = WithConstants(pages, output.fields)
    sitemaps = SitemapExtractor(plan.context.max_bytes)
    return {
        "page": pages,
        "image": ImageExtractor(plan.context.image_formats),
        "sitemap": sitemaps,
        "robots": sitemaps,
    }
