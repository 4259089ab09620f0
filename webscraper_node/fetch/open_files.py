"""The system's limit on open files, of which each connection is one."""

import errno
import os
import sys

from webscraper_node.errors import StorageError

_MAX_CONNECTIONS = 2048
_FOR_OTHER_FILES = 32  # the journal, the workers' pipes, modules that are being imported


def max_connections() -> int:
    """How many may be open, idle ones included. Each may also be writing a download."""
    if sys.platform == "win32":
        return _MAX_CONNECTIONS
    import resource

    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return _MAX_CONNECTIONS if limit < 0 else max(1, min((limit - _FOR_OTHER_FILES) // 2, _MAX_CONNECTIONS))


def is_out_of_files(error: object) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.EMFILE, errno.ENFILE)


def has_none_left() -> bool:
    try:
        os.close(os.open(os.devnull, os.O_RDONLY))
    except OSError as error:
        return is_out_of_files(error)
    return False


def out_of_files() -> StorageError:
    return StorageError(
        "this process has too many open files. Raise its limit (ulimit -n), or lower http.concurrency. "
        "The next run continues from here"
    )
