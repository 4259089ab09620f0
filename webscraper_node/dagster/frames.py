"""A dataset as a DataFrame or an Arrow table. pandas and Polars are imported only when one is wanted."""

import inspect
import re
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, get_args

from webscraper_node.config.sections.dagster import FrameType
from webscraper_node.destinations.dataset import Dataset
from webscraper_node.errors import ConfigError

if TYPE_CHECKING:
    import pyarrow as pa

_HANDLERS = "_handlers_by_type"  # of Dagster's DbIOManager, which is not public
_NAMED: dict[FrameType, str] = {"polars": "polars|pl", "pandas": "pandas|pd", "arrow": "pyarrow|pa"}


def as_annotated(dataset: Dataset, annotation: Any) -> Any:
    """What a downstream asset's argument asks for."""
    for wanted in get_args(annotation) or (annotation,):  # as in `DataFrame | None`
        match getattr(wanted, "__module__", "").partition(".")[0], getattr(wanted, "__name__", ""):
            case "pandas", "DataFrame":
                return dataset.to_pandas()
            case "polars", "DataFrame":
                return dataset.to_polars()
            case "polars", "LazyFrame":
                return dataset.to_polars().lazy()
            case "pyarrow", "Table":
                return dataset.to_arrow()
    return dataset


def is_database(io_manager: object) -> bool:
    return hasattr(io_manager, _HANDLERS)


def type_taken_by(io_manager: object) -> FrameType:
    """Dagster's database IO managers list their types, and others annotate the value that they store."""
    types = list(getattr(io_manager, _HANDLERS, ()))
    for method in ("handle_output", "dump_to_path"):
        if store := getattr(io_manager, method, None):
            types += [each.annotation for each in inspect.signature(store).parameters.values()]
    for name, modules in _NAMED.items():
        if re.search(rf"\b(?:{modules})\.", str(types)):
            return name
    return "pandas" if find_spec("pandas") else "arrow"


def require(frame_type: FrameType) -> None:
    if frame_type != "arrow" and not find_spec(frame_type):
        raise ConfigError(f"dagster.io_type: needs {frame_type}; install it with: pip install {frame_type}")


def as_frame(table: "pa.Table", frame_type: FrameType) -> Any:
    if frame_type == "polars":
        import polars as pl

        return pl.from_arrow(table)
    if frame_type == "pandas":
        import pandas as pd

        # With NumPy's types, a warehouse would guess decimals and empty columns from the first run's values.
        return table.to_pandas(types_mapper=pd.ArrowDtype)
    return table
