from dataclasses import dataclass

import dagster as dg
import pytest


@dataclass
class Deployment:
    """Runs assets in this process as Dagster's UI does: through the job that holds them all."""

    instance: dg.DagsterInstance

    def materialize(self, defs, *keys, launchpad=None, resources=None, fails=False, **options):
        ops = {key: {"config": launchpad} for key in keys[:1] if launchpad}
        result = defs.resolve_implicit_global_asset_job_def().execute_in_process(
            run_config={"ops": ops, "resources": resources or {}},
            instance=self.instance,
            asset_selection=[dg.AssetKey.from_user_string(key) for key in keys],
            raise_on_error=not fails,
            **options,
        )
        assert result.success != fails
        return result

    def failure(self, defs, key, **options):
        (event,) = self.materialize(defs, key, fails=True, **options).get_step_failure_events()
        return event.step_failure_data.user_failure_data.description

    def metadata(self, key):
        event = self.instance.get_latest_materialization_event(dg.AssetKey.from_user_string(key))
        return {name: entry.value for name, entry in event.asset_materialization.metadata.items()}

    def log(self):
        """Every message of every run."""
        runs = self.instance.get_runs()
        return [entry.user_message for run in runs for entry in self.instance.all_logs(run.run_id)]


@pytest.fixture
def deployment():
    with dg.DagsterInstance.ephemeral(settings={"telemetry": {"enabled": False}}) as instance:
        yield Deployment(instance)


@pytest.fixture(scope="module")
def dagster_home(tmp_path_factory):
    """For Dagster's own programs: no telemetry, no welcome dialog, and runs that start without the daemon."""
    home = tmp_path_factory.mktemp("dagster_home")
    (home / "dagster.yaml").write_text(
        "telemetry: {enabled: false}\n"
        "nux: {enabled: false}\n"
        "run_coordinator: {module: dagster.core.run_coordinator, class: DefaultRunCoordinator}\n"
    )
    dg.DagsterInstance.from_config(str(home)).dispose()  # several programs would race to make its tables
    return home
