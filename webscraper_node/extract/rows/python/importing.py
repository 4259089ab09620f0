"""Importing the user's file in a worker, and saying where in it something went wrong."""

import os
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from inspect import signature
from pathlib import Path
from typing import Any

from webscraper_node.model.user_function import UserFunction
from webscraper_node.model.values import Extraction, Problem, Response, Task, failed
from webscraper_node.text.excerpts import excerpt

USERS_ERRORS = (Exception, SystemExit)


@cache
def imported(function: UserFunction) -> Callable[..., Any]:
    # Cached bytecode goes by the file's size and second, so it can hide a quick edit.
    sys.dont_write_bytecode = True
    if function.root not in sys.path:
        sys.path.insert(0, function.root)
    spec = spec_from_file_location(function.module, function.path)
    assert spec is not None
    module = module_from_spec(spec)
    sys.modules.setdefault(function.module, module)  # a file named html.py must not replace Python's own
    exec(compile(function.source, function.path, "exec", dont_inherit=True), vars(module))
    found: Callable[..., Any] = getattr(module, function.name)
    return found


def described(error: BaseException, function: UserFunction) -> str:
    """With the last line of the user's own code that the error passed through."""
    root = Path(function.root)
    libraries = tuple(path for path in sys.path if path.startswith(function.root) and path != function.root)
    frames = [
        f"{Path(frame.filename).relative_to(root).as_posix()}:{frame.lineno} in {frame.name}"
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename == function.path
        or (Path(frame.filename).is_relative_to(root) and not frame.filename.startswith(libraries))
    ]
    place = frames[-1] if frames else f"{function.module}:{function.name}"
    return f"{place}: {type(error).__name__}: {excerpt(error, 200)}".removesuffix(": ")


@dataclass(frozen=True)
class ImportCheck:
    """Stands in for the extractor, and only imports the function and looks at its arguments."""

    function: UserFunction

    def extract(self, task: Task, response: Response) -> Extraction | Problem:
        try:
            # The secrets that would be hidden in what it prints are not all known yet.
            with Path(os.devnull).open("w") as sink, redirect_stdout(sink), redirect_stderr(sink):
                signature(imported(self.function)).bind("response")
        except USERS_ERRORS as error:
            return failed("function_error", described(error, self.function))
        return Extraction()
