"""Changing several files of a local folder atomically."""

import ctypes
import errno
import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

_FROM_HERE = -100  # AT_FDCWD
_EXCHANGE = 2  # RENAME_EXCHANGE, and RENAME_SWAP


def move_together(files: Sequence[Path], folder: Path, spare: Path) -> None:
    """A twin made of hard links stands in for the folder while the files move in.

    The folder itself then returns, with its owner and whatever has mounted it. `spare` is a free path nearby.
    """
    folder = folder.resolve()
    try:
        shutil.copytree(folder, spare, symlinks=True, copy_function=os.link)
        for file in files:
            (spare / file.name).unlink(missing_ok=True)
            (spare / file.name).hardlink_to(file)
        _exchange(spare, folder)
        place = spare
    except OSError:  # Windows, NFS and others cannot
        place = folder
    for file in files:
        file.replace(place / file.name)
    if place is spare:
        _exchange(spare, folder)


def _exchange(one: Path, other: Path) -> None:
    """Python has no wrapper for this call."""
    libc = None if sys.platform == "win32" else ctypes.CDLL(None, use_errno=True)
    if call := getattr(libc, "renameat2", None):
        result = call(_FROM_HERE, bytes(one), _FROM_HERE, bytes(other), _EXCHANGE)
    elif call := getattr(libc, "renamex_np", None):
        result = call(bytes(one), bytes(other), _EXCHANGE)
    else:
        raise OSError(errno.ENOSYS, "folders cannot be exchanged")
    if result:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), str(other))
