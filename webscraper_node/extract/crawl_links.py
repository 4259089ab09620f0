"""The links of a response that is read for its rows."""

from dataclasses import dataclass

from webscraper_node.extract.extractor import Extractor
from webscraper_node.extract.html.aliases import aliases_of, likeness_of
from webscraper_node.extract.html.links import Links, Resolver
from webscraper_node.extract.html.media import is_html, parse_html
from webscraper_node.model.values import Extraction, Problem, Response, Task


@dataclass(frozen=True)
class WithLinks:
    """Lets a crawl go on from responses that are read for their rows."""

    inner: Extractor

    def extract(self, task: Task, response: Response) -> Extraction | Problem:
        links: list[str] = []
        likeness, text = None, ""
        if is_html(response):  # first, since the output changes the page as it reads
            response = response._replace(document=(document := parse_html(response)))
            resolver = Resolver(document, response.final_url)
            found = Links(document, resolver)
            links, likeness = found.followable(), likeness_of(document, resolver, found)
            text = document.to_text()
        result = self.inner.extract(task, response)
        if isinstance(result, Problem):
            if result.meaning.hides_page:
                return result
            result = Extraction(problem=result)
        return result._replace(
            links=links, aliases=aliases_of(response, likeness, text and (text, result.text_hash))
        )
