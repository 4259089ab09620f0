"""Usage: pandas_exports.py URL OUTPUT DATE_COLUMN... Does one job of benchmarks.large_tables."""

import sys

import pandas as pd

url, output, *dates = sys.argv[1:]
if url.endswith("csv"):
    # By default, pandas may change the last digit of a long fraction, and only the tickets have those.
    frame = pd.read_csv(url, parse_dates=dates, float_precision="round_trip" if "tickets" in url else None)
else:
    frame = pd.read_json(url, convert_dates=dates, precise_float=True)
frame.to_parquet(output)
