"""Tuned Scrapy, which also stores each page's images with its FilesPipeline.

Usage: scrapy_files.py START_URL CONCURRENCY OUTPUT IMAGE_FOLDER tuned|stripped
"""

import json
import sys
from pathlib import Path
from typing import Any

from scrapy import Request
from scrapy.http.request import NO_CALLBACK
from scrapy.pipelines.files import FilesPipeline
from scrapy_tuned import VARIANTS, ManualSpider, crawl, new_request
from turbohtml_pages import Page, Site


class GallerySpider(ManualSpider):
    def store(self, page: Page) -> list[Any]:
        return [page.record | {"file_urls": list(dict.fromkeys(page.document.xpath("//img/@src")))}]


class Images(FilesPipeline):
    """Unlike ImagesPipeline, this neither decodes nor converts them."""

    def get_media_requests(self, item: Any, info: Any) -> list[Request]:
        return [new_request(url, callback=NO_CALLBACK) for url in item["file_urls"]]

    def media_to_download(self, request: Request, info: Any, *, item: Any = None) -> None:
        """The folder is new, so there is no earlier copy to look for."""

    def item_completed(self, results: Any, item: Any, info: Any) -> Any:
        info.spider.lines.write(json.dumps(super().item_completed(results, item, info)) + "\n")
        return item


def main(start_url: str, concurrency: str, output: str, image_folder: str, variant: str) -> None:
    settings = VARIANTS[variant] | {"ITEM_PIPELINES": {Images: 1}, "FILES_STORE": image_folder}
    with Path(output).open("w", encoding="utf-8") as lines:
        crawl(GallerySpider, settings, concurrency, site=Site(start_url), lines=lines)


if __name__ == "__main__":
    main(*sys.argv[1:])
