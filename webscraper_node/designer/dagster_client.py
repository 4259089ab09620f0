"""Launching a node's asset and following it, through Dagster's GraphQL API."""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit

import httpx

from webscraper_node.config.node import Node
from webscraper_node.errors import RunError

_ERROR = "... on PythonError { message causes { message } }"
_WORKSPACE = f"""{{
  workspaceOrError {{ ... on Workspace {{ locationEntries {{ name locationOrLoadError {{ {_ERROR} }} }} }} }}
  assetNodes {{ assetKey {{ path }} jobNames opNames isPartitioned repository {{ name location {{ name }} }} }}
}}"""
_PARTITIONS = """query($key: AssetKeyInput!) {
  assetNodeOrError(assetKey: $key) { ... on AssetNode { partitionKeys } }
}"""
_RELOAD = """mutation($name: String!) {
  reloadRepositoryLocation(repositoryLocationName: $name) { __typename }
}"""
_LAUNCH = """mutation($run: ExecutionParams!) { launchRun(executionParams: $run) {
  __typename
  ... on LaunchRunSuccess { run { id } }
  ... on RunConfigValidationInvalid { errors { message } }
  ... on Error { message }
} }"""
_FOLLOW = """query($id: ID!, $after: String) {
  runOrError(runId: $id) { ... on Run { status } }
  logsForRun(runId: $id, afterCursor: $after) { ... on EventConnection { cursor hasMore events {
    __typename
    ... on LogMessageEvent { message level }
    ... on ExecutionStepFailureEvent { error { message causes { message } } failureMetadata { description } }
    ... on EngineEvent { error { message causes { message } } }
    ... on RunFailureEvent { message error { message causes { message } } }
  } } }
}"""
_LATEST = """query($key: AssetKeyInput!) {
  assetsLatestInfo(assetKeys: [$key]) { inProgressRunIds unstartedRunIds latestRun { id status endTime } }
}"""
_ORPHANS = """query($before: Float!) {
  runsOrError(filter: {statuses: [NOT_STARTED, STARTING, STARTED, CANCELING], updatedBefore: $before}) {
    ... on Runs { results { id } }
  }
}"""
_MARK_STOPPED = """mutation($id: String!) {
  terminateRun(runId: $id, terminatePolicy: MARK_AS_CANCELED_IMMEDIATELY) { __typename }
}"""
_TERMINATE = """mutation($id: String!) { terminateRun(runId: $id) {
  ... on TerminateRunFailure { message run { status } }
  ... on Error { message }
} }"""
_SCHEDULES = """query($key: AssetKeyInput!) { assetNodeOrError(assetKey: $key) { ... on AssetNode {
  targetingInstigators { ... on Schedule {
    scheduleState { id name status repositoryName repositoryLocationName nextTick { timestamp } }
  } }
} } }"""
_START_SCHEDULE = """mutation($schedule: ScheduleSelector!) {
  switched: startSchedule(scheduleSelector: $schedule) { ... on Error { message } }
}"""
_STOP_SCHEDULE = """mutation($id: String!) {
  switched: stopRunningSchedule(id: $id) { ... on Error { message } }
}"""

_IN_PROCESS: dict[str, Any] = {"execution": {"config": {"in_process": {}}}}
_STOPPABLE = ("QUEUED", "STARTED")
_ENDINGS = ("SUCCESS", "FAILURE", "CANCELED")
_LOAD_THIS_FOLDER = "Its definitions must load this folder, as with load_definitions(folder)."
_STARTUP_S = 120
_POLL_S = 0.7
_SETTLE_S = 2  # so that several saves take one reload


class RunState(NamedTuple):
    status: str
    message: str  # the step's latest, or why it failed


class EndedRun(NamedTuple):
    id: str
    state: RunState
    ended_at: float


class Dagster:
    def __init__(
        self,
        url: str,
        why_stopped: Callable[[], str | None] | None = None,
        alone_since: float | None = None,
        version: object = None,
    ) -> None:
        """`why_stopped` is given for a Dagster of our own, which may still be starting, at this `version` of the files.

        With `alone_since`, no other Dagster shares its history, so a run from before that time has no process.
        """
        self._alone_since = alone_since
        self.url = url.rstrip("/")
        self._why_stopped = why_stopped
        self._loaded: dict[tuple[str, ...], object] = {}
        self._first_version = version
        self._reloading = asyncio.Lock()

    def run_url(self, run_id: str) -> str:
        return f"{self.url}/runs/{run_id}"

    def asset_url(self, node: Node) -> str:
        return f"{self.url}/assets/{'/'.join(map(quote, node.asset_path))}"

    async def launch(self, node: Node, version: object, accept: bool = False) -> str:
        """Gives the run's id. The code is reloaded unless it was loaded at this `version` of the files."""
        asset = await self._reloaded(node, version)
        run: dict[str, Any] = {
            "selector": {
                "repositoryLocationName": asset["repository"]["location"]["name"],
                "repositoryName": asset["repository"]["name"],
                "jobName": min(asset["jobNames"], key=lambda name: not name.startswith("__ASSET_JOB")),
                "assetSelection": [asset["assetKey"]],
            }
        }
        if asset["isPartitioned"]:
            keys = (await self._ask(_PARTITIONS, key=asset["assetKey"]))["assetNodeOrError"]["partitionKeys"]
            if not keys:
                raise RunError("partitions.start: no partition is complete yet; choose an earlier date")
            run["executionMetadata"] = {"tags": [{"key": "dagster/partition", "value": keys[-1]}]}
        accepting = (
            {"ops": {asset["opNames"][0].partition(".")[0]: {"config": {"accept": True}}}} if accept else {}
        )
        # One step needs no second process, which would take seconds to start. A custom executor refuses this.
        # In one process, though, Dagster would answer Stop with a retry.
        is_one_step = self._why_stopped and node.dagster.shards == 1 and not node.dagster.retries
        for config in (_IN_PROCESS, {}) if is_one_step else ({},):
            answer = (await self._ask(_LAUNCH, run=run | {"runConfigData": config | accepting}))["launchRun"]
            if "run" in answer:
                return str(answer["run"]["id"])
            if "errors" not in answer:
                break
        reasons = (each.get("message", answer["__typename"]) for each in answer.get("errors", [answer]))
        raise RunError(f"Dagster did not start the run: {'; '.join(reasons)}")

    async def end_orphaned_runs(self) -> None:
        """A run that was cut off by a quit would count as running for ever, and every tick would be skipped.

        One that was only waiting in the queue starts now, and is left alone.
        """
        if before := self._alone_since:
            for run in (await self._ask(_ORPHANS, before=before))["runsOrError"].get("results", ()):
                await self._ask(_MARK_STOPPED, id=run["id"])
            self._alone_since = None

    async def follow_files(
        self, node: Node, version: Callable[[], object], ends_schedule: bool = False
    ) -> None:
        """After the node's file was saved or deleted. A Dagster that is not ours reloads only what holds it."""
        with suppress(RunError):  # Run says what is wrong
            if ends_schedule:
                await self.retire_schedule(node)
            await asyncio.sleep(_SETTLE_S)
            if self._why_stopped or _asset(await self._ask(_WORKSPACE), node):
                await self._reload(node, version(), is_needed=False)

    async def last_unsuccessful_run(self, node: Node) -> EndedRun | None:
        """The node's latest run, if it failed or was stopped."""
        await self.end_orphaned_runs()
        infos = (await self._ask(_LATEST, key={"path": node.asset_path}))["assetsLatestInfo"]
        run = infos[0]["latestRun"] if infos else None
        if not run or run["status"] not in ("FAILURE", "CANCELED"):
            return None
        states = [state async for state in self.follow(run["id"], asyncio.Event())]
        return EndedRun(run["id"], states[-1], run["endTime"] or 0)

    async def unfinished_run(self, node: Node) -> str | None:
        await self.end_orphaned_runs()
        infos = (await self._ask(_LATEST, key={"path": node.asset_path}))["assetsLatestInfo"]
        ids = (run for info in infos for run in info["inProgressRunIds"] + info["unstartedRunIds"])
        return next(ids, None)

    async def follow(self, run_id: str, stop: asyncio.Event) -> AsyncIterator[RunState]:
        """Dagster cannot stop a run while it is starting, so `stop` is acted on as soon as it can."""
        cursor, message, failure, trouble = None, "", "", ""
        while True:
            answer = await self._ask(_FOLLOW, id=run_id, after=cursor)
            if "status" not in answer["runOrError"]:
                raise RunError("The run has been deleted in Dagster.")
            status, log = answer["runOrError"]["status"], answer["logsForRun"]
            cursor = log["cursor"]
            for event in log["events"]:
                if "failureMetadata" in event:
                    failure = (event["failureMetadata"] or {}).get("description") or _text(event["error"])
                elif event["__typename"] == "RunFailureEvent":
                    cause = _text(event["error"]) if event["error"] else trouble
                    failure = failure or f"{event['message']}\n{cause}".strip()
                elif event.get("error"):
                    trouble = _text(event["error"])
                elif event.get("level") == "INFO":
                    message = event["message"]
            if not log["hasMore"]:
                yield RunState(status, failure if status == "FAILURE" else message)
                if status in _ENDINGS:
                    return
                if stop.is_set() and status in _STOPPABLE:
                    await self._terminate(run_id, status)
                await asyncio.sleep(_POLL_S)

    async def next_tick(self, node: Node) -> float | None:
        """None if the node's schedule is off."""
        state = await self._schedule_state(node)
        is_on = state and state["status"] == "RUNNING" and state["nextTick"]
        return float(state["nextTick"]["timestamp"]) if state and is_on else None

    async def switch_schedule(self, node: Node, version: object, is_on: bool) -> None:
        await self._reloaded(node, version)
        if (state := await self._schedule_state(node)) is None:
            raise RunError(f"Dagster at {self.url} has no schedule for {node.name}. {_LOAD_THIS_FOLDER}")
        await self._switch(state, is_on)

    async def retire_schedule(self, node: Node) -> bool:
        """Before it goes. Dagster would remember it as on, and start the next schedule of that name by itself.

        True if it was on. The schedule of a shared job is not the node's, and stays as it is.
        """
        state = await self._schedule_state(node) if node.schedule and not node.dagster.job else None
        if state is None or state["status"] != "RUNNING":
            return False
        await self._switch(state, is_on=False)
        return True

    async def _switch(self, state: dict[str, Any], is_on: bool) -> None:
        if is_on == (state["status"] == "RUNNING"):
            return
        selector = {key: state[key] for key in ("repositoryName", "repositoryLocationName")}
        answer = await (
            self._ask(_START_SCHEDULE, schedule=selector | {"scheduleName": state["name"]})
            if is_on
            else self._ask(_STOP_SCHEDULE, id=state["id"])
        )
        if refusal := answer["switched"].get("message"):
            raise RunError(f"Dagster did not switch the schedule: {refusal}")

    async def _schedule_state(self, node: Node) -> dict[str, Any] | None:
        """The node's own. A schedule of the user's may include the asset too."""
        asset = (await self._ask(_SCHEDULES, key={"path": node.asset_path}))["assetNodeOrError"]
        states = (each["scheduleState"] for each in asset.get("targetingInstigators", ()) if each)
        own = re.compile(rf"(\w+__)?{node.dagster.job or node.name.replace('-', '_')}_?_schedule")
        return next((state for state in states if own.fullmatch(state["name"])), None)

    async def _terminate(self, run_id: str, status: str) -> None:
        answer = (await self._ask(_TERMINATE, id=run_id))["terminateRun"]
        has_moved_on = "run" in answer and answer["run"]["status"] != status
        if "message" in answer and not has_moved_on:
            raise RunError(f"Dagster did not stop the run, which goes on: {answer['message']}")

    async def _reload(self, node: Node, version: object, is_needed: bool) -> dict[str, Any]:
        """Gives the workspace. An asset that `is_needed` and missing is looked for again at any version."""
        async with self._reloading:
            workspace = await self._ask(_WORKSPACE)
            asset = _asset(workspace, node)
            names = (asset["repository"]["location"]["name"],) if asset else tuple(_locations(workspace))
            if (asset is None and is_needed) or self._loaded.get(names, self._first_version) != version:
                for name in names:
                    await self._ask(_RELOAD, name=name)
                workspace = await self._ask(_WORKSPACE)
                self._loaded[names] = version
        return workspace

    async def _reloaded(self, node: Node, version: object) -> dict[str, Any]:
        workspace = await self._reload(node, version, is_needed=True)
        if asset := _asset(workspace, node):
            return asset
        errors = [_text(error) for error in _locations(workspace).values() if error]
        raise RunError(
            "\n".join([f"Dagster at {self.url} has no asset {'/'.join(node.asset_path)}.", *errors])
            + ("" if errors else f" {_LOAD_THIS_FOLDER}")
        )

    async def _ask(self, query: str, **variables: Any) -> dict[str, Any]:
        deadline = time.monotonic() + _STARTUP_S
        is_local = urlsplit(self.url).hostname in ("127.0.0.1", "localhost")
        async with httpx.AsyncClient(
            timeout=_STARTUP_S, trust_env=not is_local, verify=self.url.startswith("https:")
        ) as client:
            while True:
                try:
                    response = await client.post(
                        f"{self.url}/graphql", json={"query": query, "variables": variables}
                    )
                    answer = response.json()
                    break
                except (httpx.HTTPError, ValueError) as error:
                    why = (
                        self._why_stopped()
                        if self._why_stopped
                        else "Check that it is running at that address."
                    )
                    if why or not isinstance(error, httpx.ConnectError) or time.monotonic() > deadline:
                        raise RunError(f"Dagster at {self.url} does not answer. {why or error}") from None
                    await asyncio.sleep(0.3)
        if not isinstance(answer, dict) or answer.get("errors") or not answer.get("data"):
            raise RunError(f"Dagster at {self.url} refused the request: {answer!s:.500}")
        return dict(answer["data"])


def _asset(workspace: dict[str, Any], node: Node) -> dict[str, Any] | None:
    assets = (
        each
        for each in workspace["assetNodes"]
        if each["assetKey"]["path"] == node.asset_path and each["jobNames"]
    )
    return next(assets, None)


def _locations(workspace: dict[str, Any]) -> dict[str, Any]:
    """Each code location, with its error if it has one."""
    entries = workspace["workspaceOrError"].get("locationEntries", [])
    return {entry["name"]: entry["locationOrLoadError"] for entry in entries}


def _text(error: dict[str, Any]) -> str:
    return str([error, *error["causes"]][-1]["message"]).strip()
