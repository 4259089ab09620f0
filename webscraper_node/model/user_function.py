"""The user's function, in the form in which it travels to the workers."""

from typing import NamedTuple


class UserFunction(NamedTuple):
    name: str
    module: str  # its dotted name
    root: str  # the folder that `module` starts at
    path: str
    source: bytes  # read once, so that an edit during a run reaches no worker
