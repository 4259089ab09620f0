"""`format: python`: the user's own function makes the rows."""

from typing import Annotated, Literal

from pydantic import Field

from webscraper_node.config.base import FORMAT, Settings, matching
from webscraper_node.config.traits import WHOLE_PAGE, OutputTraits

_FUNCTION = matching(
    r"(?:[^{}\n\x00]+\.py|(?!\d)\w+(?:\.(?!\d)\w+)*):(?!\d)\w+",
    "write it like parsers:parse, for the function parse in parsers.py",
)


class PythonOutput(Settings, title="Python"):
    format: Annotated[Literal["python"], FORMAT]
    function: Annotated[str, _FUNCTION] = Field(
        description="As in `parsers:parse`, for `parse(response)` in parsers.py. It gives a dict for each row."
    )

    def traits(self) -> OutputTraits:
        return OutputTraits(
            "extract.rows.python.extractor:build", "row", whole_rows=WHOLE_PAGE, function=self.function
        )
