"""The extractor of `format: product`."""

from dataclasses import dataclass

from webscraper_node.extract.extractor import OutputContext
from webscraper_node.extract.html.media import is_html, parse_html, reject_page_early
from webscraper_node.extract.rows.product.page import ProductPage
from webscraper_node.extract.rows.records import ROW_COLUMNS, grid_extraction, no_rows
from webscraper_node.model.column_types import DECIMAL, FLOAT, STRING, Columns
from webscraper_node.model.values import Extraction, Problem, Response, Task

PRODUCT_COLUMNS: Columns = {
    "name": STRING,
    "price": DECIMAL,
    "old_price": DECIMAL,
    "currency": STRING,
    "availability": STRING,
    "sku": STRING,
    "gtin": STRING,
    "brand": STRING,
    "image": STRING,
    "description": STRING,
    "rating": FLOAT,
}


@dataclass(frozen=True)
class ProductExtractor:
    reject_early = staticmethod(reject_page_early)

    @property
    def columns(self) -> Columns:
        return PRODUCT_COLUMNS | ROW_COLUMNS

    def extract(self, task: Task, response: Response) -> Extraction | Problem:
        if problem := reject_page_early(response.media_type, response.body):
            return problem
        if not is_html(response):
            return no_rows("content_type", "products are read from HTML pages only")
        page = ProductPage(parse_html(response), response.final_url)
        if page.confidence < 0.5:
            return no_rows("no_rows", "the page is not about one product")
        row = page.row()
        return grid_extraction(list(row), [list(row.values())], task, response)


def build(output: object, context: OutputContext) -> ProductExtractor:
    return ProductExtractor()
