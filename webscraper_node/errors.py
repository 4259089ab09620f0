"""The errors that a caller can meet, by what to do next.

WebScraperError
    ConfigError     fix the node, the connections or the environment (exit code 2)
    RunError        the run stopped and published nothing (exit code 1)
        RefusedError    the result looks wrong; look at it, and accept it if it is right
        StorageError    a disk, S3 or a database failed; trying again may help

Trouble with one URL is not an exception: it is a `Problem`, and ends up in the ledger.
"""

from typing import Any

ACCEPT_STEP = "If this result is right"


class WebScraperError(Exception):
    """The root of every error that this package raises on purpose."""


class ConfigError(WebScraperError):
    """The configuration cannot work as it is."""


class RunError(WebScraperError):
    """The run stopped. The dataset that was published before is untouched."""

    report: dict[str, Any] | None = None
    """The run.json of the failed run, if it got far enough to have one."""


class RefusedError(RunError):
    """The result missed an expectation. `run(node, accept=True)` publishes it."""

    def __str__(self) -> str:
        return self.with_step("run again with --accept (in Python, accept=True)")

    def with_step(self, step: str) -> str:
        """Each interface has its own way to accept a result."""
        return f"{self.args[0]}\n{ACCEPT_STEP}, {step}."


class StorageError(RunError):
    """A file, an S3 object or a database could not be read or written."""
