from datetime import UTC, datetime

import turbohtml
from markdown_it import MarkdownIt

from webscraper_node.extract.pages.extractor import PageExtractor
from webscraper_node.extract.pages.formats import AsMarkdown, AsTagsJson, AsText
from webscraper_node.model.values import Request, Response, Task

SITE = "https://example.test"
ENGINES = ("turbohtml", "markdownify")
FORMATS = ("text", "tags_json", *ENGINES)


def extract(
    body, format_="text", include=(), exclude=(), content_type="text/html", path="/docs/a", **options
):
    renderer = {"text": AsText(), "tags_json": AsTagsJson(include)}.get(format_) or AsMarkdown(format_)
    body = body.encode() if isinstance(body, str) else body
    response = Response(SITE + path, 200, {"content-type": content_type}, body, datetime.now(UTC))
    return PageExtractor(renderer, include, exclude, **options).extract(Task(Request(SITE + path)), response)


def content(*arguments, **options):
    return extract(*arguments, **options).records[0]["content"]


def rendered(markdown):
    return turbohtml.parse(MarkdownIt().enable(["table", "strikethrough"]).render(markdown))


def words(body, format_, *arguments, **options):
    """What a reader of the content sees."""
    result = content(body, format_, *arguments, **options)
    if format_ == "tags_json":
        return " ".join(text for texts in result.values() for text in texts).split()
    return (rendered(result).text if format_ in ENGINES else result).split()
