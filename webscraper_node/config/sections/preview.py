"""`preview`: the sample that is shown at design time."""

from typing import Literal

from pydantic import Field

from webscraper_node.config.base import Settings


class Sample(Settings, title="Preview"):
    max_records: int = Field(
        10, ge=1, le=10_000, title="Maximum records", description="How many records a preview shows."
    )
    sampling: Literal["top_n", "random"] = Field(
        "top_n", description="The first records, or a random sample."
    )
    seed: int | None = Field(None, description="Makes a random sample repeatable.")
    max_image_kb: int = Field(
        4096, ge=1, le=4096, title="Image size (KB)", description="For all of a preview's images together."
    )
    image_count: int = Field(4, ge=1, le=4, description="How many images a preview takes.")
