"""What a source or an output says of itself. The engine goes by this, and never asks which one it has."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from webscraper_node.config.sections.inputs import Parameters, Urls
    from webscraper_node.config.sections.output import Chunk
    from webscraper_node.config.sections.paging import Paging
    from webscraper_node.config.sections.since import Since

WHOLE_PAGE = "main, body:not(:has(main))"

_FEW_URLS = 10


class SourceTraits(NamedTuple):
    builder: str  # `module:name` below webscraper_node; called with the settings and a `SourceContext`
    finds_pages_by: Literal["list", "template", "links", "sitemap"]
    input: "Urls | Parameters | None"
    paging: "Paging | None" = None
    has_headers: bool = False
    include_urls: Sequence[str] = ()
    exclude_urls: Sequence[str] = ()
    max_urls: int | None = None
    max_depth: int | None = None
    stays_on_site: bool = False
    since: "Since | None" = None

    @property
    def follows_links(self) -> bool:
        return self.finds_pages_by == "links"


class OutputTraits(NamedTuple):
    builder: str  # `module:name` below webscraper_node; called with the settings and an `OutputContext`
    record: Literal["page", "row", "cell", "response"]
    reads: Literal["html", "json", "xml"] = "html"  # HTML is rendered, and checked for walls and error pages
    picks_parts: bool = True  # so an answer may lack what it reads
    row_selector: str | None = None
    # Set if the records leave out a part of each row: the selector of the whole rows, or any text for JSON.
    whole_rows: str | None = None
    chunk: "Chunk | None" = None
    is_markdown: bool = False
    drops_repeated: bool = False
    guesses_lists: bool = False  # each answer by itself decides which columns are lists
    saves_files: bool = False  # so a large body goes to disk, and not to memory
    has_json_values: bool = False  # so text that looks like a number was sent as text
    fields: Mapping[str, str | None] = {}  # the columns that the node names, with any fixed values
    item_prefix: str | None = None  # starts the columns of a list's items, if each item is a record
    function: str | None = None  # the user's own; it may read any kind of answer, and the parameters

    @property
    def gives_rows(self) -> bool:
        return self.record in ("row", "cell")


def may_be_a_large_table(source: SourceTraits, output: OutputTraits) -> bool:
    """As rows from a few typed URLs often are."""
    is_short = isinstance(source.input, Sequence) and len(source.input) <= _FEW_URLS
    return output.gives_rows and source.finds_pages_by == "list" and is_short and not source.paging
