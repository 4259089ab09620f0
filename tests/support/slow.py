"""Which tests are slow. `make test-fast` leaves them out, and `make test` starts with them."""

from fnmatch import fnmatch

import pytest

# The longest first, so that neither of two workers is left with a long file at the end.
_SLOW_PATHS = (
    "tests/designer/test_runs_in_browser.py",
    "tests/designer/test_*_in_browser.py",
    "tests/fetch/browser/",
    "tests/test_docs.py",
    "tests/dagster/",
    "tests/test_limits.py",
    "tests/test_examples.py",
    "tests/cli/",
    "tests/forms/",
    "tests/destinations/stores/sql/",
    "tests/destinations/test_files.py",
    "tests/destinations/test_widening.py",
    "tests/sql/test_commands.py",
    "tests/engine/collect/test_resume.py",
    "tests/engine/collect/test_pool.py",
    "tests/engine/guards/test_properties.py",
)
# No file here is long, but together they take a minute: they make many whole runs, wait, or read large inputs.
_MANY_RUNS = (
    *(
        "tests/engine/design/",
        "tests/engine/incremental/",
        "tests/engine/guards/",
        "tests/engine/test_partitions.py",
    ),
    *(
        "tests/fetch/auth/",
        "tests/fetch/policy/",
        "tests/destinations/test_append.py",
        "tests/detect/test_apis.py",
    ),
    *(
        "tests/extract/checks/test_answers.py",
        "tests/extract/rows/test_large_answers.py",
        "tests/extract/test_files.py",
    ),
    *("tests/sources/inputs/test_long_lists.py", "tests/engine/test_shards.py", "tests/sql/"),
)
_SERVERS = {"chromium", "datasette", "mariadb", "postgres", "s3_endpoint"}  # fixtures


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: starts a browser, a server, Dagster or many processes")


@pytest.hookimpl(tryfirst=True)  # before -m looks at the marks
def pytest_collection_modifyitems(items):
    items.sort(key=_place)
    for item in items:
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        is_on_postgres = "postgresql" in (parameters.get("warehouse"), parameters.get("appending"))
        is_listed = _place(item) < len(_SLOW_PATHS) or item.nodeid.startswith(_MANY_RUNS)
        if is_listed or _SERVERS.intersection(item.fixturenames) or is_on_postgres:
            item.add_marker("slow")


def _place(item):
    places = (place for place, path in enumerate(_SLOW_PATHS) if fnmatch(item.nodeid, f"{path}*"))
    return next(places, len(_SLOW_PATHS))
