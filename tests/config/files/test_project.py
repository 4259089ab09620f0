import re

from webscraper_node.config.files.loading import find_node_files, load_connections, survey_project


def node(name, more=""):
    return f"name: {name}\nsource: {{urls: a.test}}\n{more}"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def test_node_files_are_told_from_other_yaml_files(tmp_path):
    nodes = {
        "a.yaml": node("a"),
        "b/indented.YML": "# note\n---\n  name: b\n  source:\n    method: x\n",
        "broken.yaml": "name: c\nsorce:\n  urls: [",
        "json.yaml": '{\n  "name": "d",\n  "source": {}\n}',
    }
    others = {
        "connections.yaml": "source: {type: s3}",
        "mkdocs.yml": "site_name: x\nuse_directory_urls: false",
        "compose.yaml": "name: x\nservices:\n  a:\n    volumes:\n    - source: b\n# urls: none",
        "empty.yaml": "",
        "env/pyvenv.cfg": "",
    } | dict.fromkeys(["defs.yaml", ".git/a.yaml", "env/a.yaml", "node_modules/a.yaml"], node("e"))
    write(tmp_path, nodes | others)
    assert find_node_files(tmp_path) == [tmp_path / name for name in nodes]


def test_each_node_keeps_its_own_folder(tmp_path):
    write(tmp_path, {"a.yaml": node("a"), "b/b.yaml": node("b")})
    assert [each.folder for each in survey_project(tmp_path)[0].values()] == [tmp_path, tmp_path / "b"]


def test_the_mistakes_and_clashes_of_all_files_are_reported_together(tmp_path):
    same_place = node("c", "destination: {path: output/a}")
    write(tmp_path, {"a.yaml": node("a"), "b/a.yaml": node("a"), "c.yaml": same_place, "d.yaml": node("d d")})
    mistakes = " ".join(survey_project(tmp_path)[1].values())
    assert re.search(r"also the name of.*writes there too.*d\.yaml:1 name", mistakes)


def test_the_nearest_connections_file_applies(tmp_path, monkeypatch):
    monkeypatch.setenv("REGION", "eu-west-1")
    near = "lake:\n  type: S3\n  region: ${plain:REGION}\n  session_token: ${TOKEN}"
    write(tmp_path, {"connections.yaml": "far: {type: s3}", "a/connections.yml": near})
    ((name, lake),) = load_connections(tmp_path / "a" / "b").items()
    assert (name, lake.region, lake.session_token) == ("lake", "eu-west-1", "${TOKEN}")
