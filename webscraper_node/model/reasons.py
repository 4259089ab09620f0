"""Every reason in the ledger, and what it means for deleting, for `expect`, for paging and for the summary."""

from typing import Literal, NamedTuple

Outcome = Literal["scraped", "skipped", "failed"]


class Meaning(NamedTuple):
    # Deleting: the URL's earlier records may go. If not, an incremental run keeps them as stale.
    deletes: bool = True
    # `expect`: the side of the failed share that it is on. A fatal one refuses the run by itself.
    counts_as: Literal["answer", "failure", "fatal"] | None = None
    # Paging: it can be the end of counted pages. Anything else that gives no records breaks the chain.
    may_end_paging: bool = False
    # The summary: a limit or a caveat is a warning.
    summary: Literal["limit", "caveat"] | None = None
    # The answer lacks what the node reads. With evidence that it should not, it becomes `unexpected_answer`.
    is_lacking: bool = False
    # Something else came in the page's place, so its links are not the page's.
    hides_page: bool = False
    # The site says that there are no records.
    is_empty_list: bool = False


READ = Meaning(counts_as="answer", may_end_paging=True)
READ_WITH_CAVEAT = READ._replace(summary="caveat")
EMPTY = READ._replace(is_empty_list=True)
LACKING = READ._replace(is_lacking=True)
UNREADABLE = Meaning(is_lacking=True)
GONE = Meaning(may_end_paging=True)
FAILURE = Meaning(deletes=False, counts_as="failure")
BLOCKED = FAILURE._replace(hides_page=True)
FATAL = FAILURE._replace(counts_as="fatal")
LIMIT = Meaning(deletes=False, summary="limit")
FORBIDDEN = Meaning(deletes=False)
UNWANTED = Meaning()
LEFT_OUT = Meaning(summary="caveat")

# Ends the detail of a `last_page`, where the next run looks for it.
COUNT_AGREES = ", and the site counts as many rows as it gave"

# Any other failure, such as `http_500`, is a FAILURE.
_TABLE: dict[Outcome, dict[Meaning, str]] = {
    "scraped": {
        READ: "last_page other_tables moved_rows",
        EMPTY: "empty_list empty_table",
        READ_WITH_CAVEAT: (
            "no_list text_left_out row_left_out doubtful_row commented_out uncomputed pdf_pictures embedded_files "
            "no_next_link same_page fewer_rows more_rows repeated_rows"
        ),
        LACKING: "empty_record",
    },
    "skipped": {
        READ: "keep_urls duplicate",
        LACKING: "no_table no_rows empty_shell",
        UNREADABLE: "content_type missing_extra pdf_encrypted pdf_scanned document_encrypted old_format",
        LIMIT: "depth max_urls max_pages",
        FORBIDDEN: "robots private_host not_reached",
        LEFT_OUT: "not_a_parameter",
        UNWANTED: (
            "other_domain include_urls exclude_urls invalid_url scheme logout not_a_url null_parameter "
            "not_a_sitemap no_robots last_page removed image_format max_image_kb not_sampled"
        ),
    },
    "failed": {
        GONE: "http_404 http_410",
        BLOCKED: "unexpected_answer bot_challenge login_wall empty_shell unrendered",
        FATAL: "max_pages unclear_table",
        FAILURE: (
            "connection dns tls proxy timeout truncated too_large bad_response bad_encoding invalid_url "
            "bad_redirect too_many_redirects rate_limit retry_after crawl_delay host_down robots private_host "
            "render_failed render_timeout max_steps extract_crash extract_error extract_timeout "
            "bad_json bad_xml bad_pdf bad_document bad_sitemap not_a_sitemap too_deep not_an_image unreadable no_column "
            "function_error unsafe_value bad_next_page paging_failed column_collapsed"
        ),
    },
}
MEANINGS = {
    (outcome, reason): meaning
    for outcome, groups in _TABLE.items()
    for meaning, reasons in groups.items()
    for reason in reasons.split()
}
_USUAL: dict[Outcome, Meaning] = {"scraped": READ, "skipped": UNWANTED, "failed": FAILURE}


def meaning_of(outcome: Outcome, reason: str | None) -> Meaning:
    return MEANINGS.get((outcome, reason or ""), _USUAL[outcome])
