"""What the user's code prints or logs in a worker goes to standard error, without the node's secrets."""

import io
import sys
from dataclasses import dataclass
from typing import Any

from webscraper_node.extract.extractor import Extractor
from webscraper_node.model.values import Extraction, Problem, Response, Task
from webscraper_node.text.secrets import Secrets


@dataclass(frozen=True)
class WithMaskedPrinting:
    inner: Extractor
    secrets: Secrets

    def extract(self, task: Task, response: Response) -> Extraction | Problem:
        # For good, as a logging handler keeps the stream that it was made with.
        if not isinstance(sys.stderr.buffer, _Masking):
            masking: Any = _Masking(sys.stderr.fileno(), self.secrets)
            sys.stdout = sys.stderr = io.TextIOWrapper(
                masking, "utf-8", "backslashreplace", line_buffering=True
            )
        try:
            return self.inner.extract(task, response)
        finally:
            sys.stderr.flush()


class _Masking(io.BufferedWriter):
    """Waits for a flush, so that no secret is cut in two."""

    def __init__(self, descriptor: int, secrets: Secrets) -> None:
        super().__init__(io.FileIO(descriptor, "w", closefd=False))
        self._secrets = secrets
        self._waiting = bytearray()

    def write(self, data: Any) -> int:
        self._waiting += data
        return len(data)

    def flush(self) -> None:
        text, self._waiting = self._waiting.decode(errors="replace"), bytearray()
        super().write(self._secrets.mask_message(text).encode())
        super().flush()
