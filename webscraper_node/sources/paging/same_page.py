"""Page 2 of counted pages repeats page 1. Either the list has one page, or the site ignores the parameter."""

from webscraper_node.model.values import Extraction, LedgerNote, PagePosition, Problem, Task, unexpected
from webscraper_node.sources.paging.chains import ROUND, last_note
from webscraper_node.sources.paging.pagers import Pager
from webscraper_node.sources.paging.totals import TotalCheck

_ADVICE = "check the name of that parameter"


def judge_same_page(
    task: Task, page: PagePosition, result: Extraction, pager: Pager, totals: TotalCheck
) -> Problem | LedgerNote | None:
    """None if the list shows that it has one page."""
    if totals.expects_more(task, page, result.says_more):
        return unexpected(
            f"it repeats page 1, but the site says that it has more rows, so it ignores {{page}}; {_ADVICE}"
        )
    is_short = 1 < page.rows < pager.rows_in_a_step() and page.rows % ROUND != 0
    if page.totals or result.says_last or is_short:
        return None
    why = f"page 2 repeats it, so the site may ignore {{page}}; if there are more pages, {_ADVICE}"
    return last_note(task._replace(order=page.chain), result, why, "same_page")
