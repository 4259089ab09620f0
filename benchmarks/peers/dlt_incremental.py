"""dlt's REST source with an incremental cursor and a merge, at its fastest settings: loaded from Parquet.

Usage: dlt_incremental.py ORIGIN START DATABASE
"""

import os
import sys
from pathlib import Path

import dlt
import requests
from dlt.sources.rest_api import rest_api_source


def main(origin: str, start: str, path: str) -> None:
    os.environ |= {
        "RUNTIME__DLTHUB_TELEMETRY": "false",
        "DLT_DATA_DIR": str(Path("dlt").absolute()),
        "DATA_WRITER__BUFFER_MAX_ITEMS": "100000",
        "DATA_WRITER__DISABLE_COMPRESSION": "true",
    }
    session = requests.Session()
    session.trust_env = False  # or it reads the environment for every request
    orders = {
        "name": "orders",
        "primary_key": "id",
        "write_disposition": "merge",
        "endpoint": {
            "path": "orders/{incremental.start_value}/0.json",
            "data_selector": "orders",
            "incremental": {"cursor_path": "updated_at", "initial_value": start},
        },
    }
    client = {
        "base_url": origin,
        "paginator": {"type": "json_link", "next_url_path": "next"},
        "session": session,
    }
    pipeline = dlt.pipeline("orders", destination=dlt.destinations.duckdb(path), dataset_name="shop")
    pipeline.run(rest_api_source({"client": client, "resources": [orders]}), loader_file_format="parquet")


if __name__ == "__main__":
    main(*sys.argv[1:])
