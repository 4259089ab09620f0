"""Answers that are a gzip file, such as `orders.json.gz`."""

import zlib
from dataclasses import dataclass

from webscraper_node.extract.extractor import Extractor
from webscraper_node.model.values import Extraction, Problem, Response, Task, failed
from webscraper_node.text.decoding import GZIP_MAGIC, TooLarge, inflate


@dataclass(frozen=True)
class WithGunzip:
    inner: Extractor
    max_bytes: int

    @property
    def is_light(self) -> bool:
        return getattr(self.inner, "is_light", False)

    def extract(self, task: Task, response: Response) -> Extraction | Problem:
        if response.body.startswith(GZIP_MAGIC):
            try:
                response = response._replace(body=inflate(response.body, self.max_bytes))
            except TooLarge:
                return failed("too_large", "the unpacked gzip file is larger than http.max_response_mb")
            except zlib.error as error:
                return failed("bad_encoding", f"the gzip file is damaged: {error}")
        return self.inner.extract(task, response)
