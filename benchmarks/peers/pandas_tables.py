"""Usage: pandas_tables.py JOB URL OUTPUT. Does one job of benchmarks.tables, and writes the rows as Parquet."""

import sys
from contextlib import suppress
from itertools import count
from urllib.error import HTTPError
from urllib.request import urlopen

import pandas as pd


def html(url):
    return pd.read_html(url, flavor="lxml", parse_dates=["day"])[0]


def csv(url):
    return pd.read_csv(url, thousands=",", parse_dates=["day"])


def xlsx(url):
    return pd.read_excel(url, engine="calamine")


def json(url):
    return pd.read_json(url, convert_dates=["day"], precise_float=True)


def fields(url):
    from parsel import Selector

    items = Selector(body=urlopen(url).read()).css("li")
    names = items[0].css("::attr(class)").getall()
    frame = pd.DataFrame(
        [[item.css(f".{name} ::text").get() for name in names] for item in items], columns=names
    )
    for name in ("id", "units", "price", "change", "revenue"):
        frame[name] = pd.to_numeric(frame[name].str.replace(",", ""))
    return frame.assign(day=pd.to_datetime(frame["day"]))


def paged(url):
    pages = []
    with suppress(HTTPError):
        for page in count(1):
            pages.append(html(url.format(page=page)))
    return pd.concat(pages, ignore_index=True)


def sql(url):
    import duckdb

    return duckdb.from_df(html(url)).df()


job, url, output = sys.argv[1:]
globals()[job](url).to_parquet(output)
