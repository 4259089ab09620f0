import dagster as dg
import pytest
from dagster_aws.s3 import S3Resource

from webscraper_node import Dataset, run
from webscraper_node.dagster import build_definitions, load_definitions

READ = {"arrow": ["one", "two"], "pandas": ["one", "two"], "batches": ["one", "two"]}


@dg.asset
def reader(pages: Dataset):
    batches = [text for batch in pages.iter_batches() for text in batch["content"].to_pylist()]
    return dg.MaterializeResult(
        metadata={
            "arrow": pages.to_arrow()["content"].to_pylist(),
            "pandas": pages.to_pandas()["content"].tolist(),
            "batches": batches,
        }
    )


def with_reader(defs, **more):
    return dg.Definitions.merge(defs, dg.Definitions(assets=[reader], **more))


@pytest.fixture
def urls(site):
    return site.serve({"/1": "one", "/2": "two"})


def test_a_downstream_asset_reads_arrow_pandas_and_batches(project, urls, deployment):
    deployment.materialize(with_reader(build_definitions(project.node(urls))), "pages", "reader")
    assert deployment.metadata("reader") == READ


def test_a_later_run_reads_from_where_the_launchpad_sent_the_data(project, urls, deployment):
    defs = with_reader(build_definitions(project.node(urls)))
    deployment.materialize(defs, "pages", launchpad={"destination": {"path": "elsewhere", "format": "csv"}})
    deployment.materialize(defs, "reader")
    assert (deployment.metadata("reader"), project.output.exists()) == (READ, False)


def test_a_dataset_that_was_published_outside_dagster_is_read_too(project, urls, deployment):
    defs = with_reader(build_definitions(node := project.node(urls)))
    assert "holds no dataset yet" in deployment.failure(defs, "reader")
    run(node)
    deployment.materialize(defs, "reader")
    assert deployment.metadata("reader") == READ
    assert defs.load_asset_value("pages", instance=deployment.instance).to_arrow().num_rows == 2


def test_the_deployments_own_io_manager_is_left_to_its_own_assets(project, urls, deployment):
    stored = []

    class Recording(dg.InMemoryIOManager):
        def handle_output(self, context, obj):
            stored.append(context.step_key)

    defs = with_reader(build_definitions(project.node(urls)), resources={"io_manager": Recording()})
    deployment.materialize(defs, "pages", "pages_preview", "reader")
    assert deployment.metadata("reader") == READ
    assert set(stored) <= {"reader"}


def write_on_s3(project, bucket, urls):
    bucket.put("urls.txt", "\n".join(urls).encode())
    project.write(
        {"connection": "lake", "bucket": bucket.name, "path": "urls.txt"},
        destination={"path": f"s3://{bucket.name}/pages", "connection": "lake"},
    )


def test_s3_is_reached_through_connections_yaml(project, bucket, urls, deployment):
    write_on_s3(project, bucket, urls)
    defs = with_reader(load_definitions(project.folder))
    deployment.materialize(defs, "pages", "pages_preview")
    deployment.materialize(defs, "reader")
    assert deployment.metadata("reader") == READ
    assert deployment.metadata("pages")["dagster/uri"] == f"s3://{bucket.name}/pages/data/records.parquet"


@pytest.mark.parametrize("way", ["passed in", "merged", "from a variable", "dependent"])
def test_the_users_resource_of_the_same_name_wins(
    project, bucket, urls, deployment, s3_endpoint, monkeypatch, way
):
    @dg.resource(required_resource_keys={"endpoint"})
    def dependent(context):
        return S3Resource(endpoint_url=context.resources.endpoint).get_client()

    write_on_s3(project, bucket, urls)
    (project.folder / "connections.yaml").write_text('lake: {type: s3, endpoint_url: "${NOT_SET}"}')
    monkeypatch.setenv("LAKE", s3_endpoint)
    resources = {
        "from a variable": {"lake": S3Resource(endpoint_url=dg.EnvVar("LAKE"))},
        "dependent": {"lake": dependent, "endpoint": s3_endpoint},
    }.get(way, {"lake": S3Resource(endpoint_url=s3_endpoint)})
    if way == "passed in":
        defs = with_reader(load_definitions(project.folder, resources))
    else:
        defs = with_reader(load_definitions(project.folder), resources=resources)
    deployment.materialize(defs, "pages")
    deployment.materialize(defs, "reader")
    assert deployment.metadata("reader") == READ


def test_a_resource_of_that_name_that_is_not_for_s3_is_refused(project, bucket, urls, deployment):
    write_on_s3(project, bucket, urls)
    defs = load_definitions(project.folder, {"lake": "a name"})
    assert "the Dagster resource lake is not" in deployment.failure(defs, "pages")
