"""Libraries import others when they can, which takes longer than a small run."""

import sys

_may_trim_arrow = False


class WithoutModules:
    """For `sys.meta_path`."""

    def __init__(self, *names: str) -> None:
        self.names = set(names)

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name in self.names:
            raise ModuleNotFoundError(name, name=name)


def stop_hiding(name: str) -> None:
    """For a module that our own code turns out to need."""
    for finder in sys.meta_path:
        if isinstance(finder, WithoutModules):
            finder.names.discard(name)


def allow_trimming_arrow() -> None:
    """For a process that is ours alone."""
    global _may_trim_arrow
    _may_trim_arrow = True


def load_arrow() -> None:
    """pyarrow looks for numpy and pandas once. Other libraries can still import them afterwards."""
    if not _may_trim_arrow or "pyarrow" in sys.modules:
        return
    sys.meta_path.insert(0, finder := WithoutModules("numpy", "pandas"))
    try:
        import pyarrow.compute

        pyarrow.array([0])  # the first array looks for pandas
    finally:
        sys.meta_path.remove(finder)
