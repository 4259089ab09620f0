"""Saving and testing a connection."""

import os

import pytest
import sqlalchemy as sa

from tests.support.site import Reply
from webscraper_node.config.files.env_file import load_env_file
from webscraper_node.designer.model import probe
from webscraper_node.designer.model.connection_file import ConnectionFile
from webscraper_node.designer.model.project import Project
from webscraper_node.errors import StorageError
from webscraper_node.text.secrets import Secrets


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ))
    return ConnectionFile(Project(tmp_path), tmp_path)


def sql(password, host="db"):
    return {"type": "sql", "url": f"postgresql://etl:{password}@{host}:5432/sales"}


def password_of(file, name):
    return sa.make_url(Secrets().fill_url(file.shown(name)["url"], "url")).password


@pytest.mark.parametrize(
    ("typed", "meant"),
    [(each, each) for each in ("plain", "a b/c", "it's#\\n", "12/3?", "{ü}$x", "p@ss")]
    + [("p%40ss", "p@ss")],
)
def test_a_typed_password_goes_to_the_env_file_and_reads_back(file, tmp_path, typed, meant):
    file.add("2nd db", sql(typed))
    assert file.shown("2nd db") == sql("${_2ND_DB_PASSWORD}")
    assert password_of(file, "2nd db") == meant
    assert (tmp_path / ".env").stat().st_mode & 0o077 == 0


def test_a_new_password_replaces_only_a_variable_that_is_the_connection_s_own(file, tmp_path):
    (tmp_path / ".env").write_text("# mine\nDB_PASSWORD=other")
    load_env_file(tmp_path)
    file.add("db", sql("first"))
    file.replace("db", sql("second"))
    assert (tmp_path / ".env").read_text() == "# mine\nDB_PASSWORD=other\nDB_PASSWORD_2='second'\n"
    file.add("twin", sql("${DB_PASSWORD_2}"))
    file.replace("db", sql("third"))
    assert [password_of(file, name) for name in ("db", "twin")] == ["third", "second"]


def test_a_password_in_the_file_is_masked_and_moves_at_the_next_edit(file, tmp_path):
    path = tmp_path / "connections.yaml"
    path.write_text(
        f"# ours\ndb:\n  type: sql\n  url: {sql('hunter 22')['url']}  # live\nlake: {{type: s3}}\n"
    )
    assert file.shown("db") == sql("***")
    file.replace("db", sql("***", host="moved"))
    assert (file.shown("db"), password_of(file, "db")) == (sql("${DB_PASSWORD}", "moved"), "hunter 22")
    file.remove("lake")
    assert ("# live" in path.read_text(), "lake" in path.read_text()) == (True, False)


def test_a_server_that_never_answers_ends_the_test(tmp_path, site, monkeypatch):
    site.fallback = Reply("<ListAllMyBucketsResult/>", delay=600)
    monkeypatch.setattr(probe, "PATIENCE_S", 0.3)
    with pytest.raises(StorageError, match=r"No answer came in 0\.3 s"):
        probe.probe("lake", {"type": "s3", "endpoint_url": site.origin}, tmp_path)
