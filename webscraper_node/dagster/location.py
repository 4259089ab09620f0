"""The nodes of one code location. Dagster itself judges each as it is added, so that a bad one stops no other."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import count
from typing import Any, NamedTuple

import dagster as dg

from webscraper_node.config.base import SettingPath
from webscraper_node.config.node import Node
from webscraper_node.config.sections.dagster import DagsterSettings
from webscraper_node.dagster import broken, names
from webscraper_node.dagster.assets import assets_of
from webscraper_node.dagster.timing import job_of
from webscraper_node.errors import ConfigError


class NotLoadable(ConfigError):
    def __init__(self, path: SettingPath, message: str) -> None:
        super().__init__(f"{'.'.join(map(str, path))}: {message}")
        self.path = path


class _Member(NamedTuple):
    node: Node
    definitions: dg.Definitions
    stems: list[str]  # each name of its ops and jobs starts with one of these
    keys: set[dg.AssetKey]
    deps: set[dg.AssetKey]


Build = Callable[[Node], dg.Definitions]


class CodeLocation:
    def __init__(self, resources: Mapping[str, Any] | None = None) -> None:
        """Without `resources`, the user's IO managers are merged in later, and each asset checks its own."""
        self._resources = resources
        self._members: dict[str, _Member] = {}

    def add(self, label: str, node: Node, build: Build = assets_of) -> dg.Definitions:
        """`label` says where the node is written. Adding it again replaces it."""
        self._members.pop(label, None)
        self._refuse_other_timing(node)
        self._refuse_unknown_io_manager(node)
        try:
            self._members[label] = self._tried(node, build)
        except ConfigError:
            raise
        except Exception as error:  # Dagster's checks raise many kinds
            raise self._blamed(node, build, error) from None
        return self._members[label].definitions

    def add_broken(self, label: str, settings: Mapping[str, Any], mistake: str) -> dg.Definitions:
        """An asset that fails with the mistake. It keeps what it can of the node's key, group and schedule."""
        broken.announce(mistake)

        def build(node: Node) -> dg.Definitions:
            return broken.stand_in(node, mistake)

        def fits(more: Mapping[str, Any]) -> bool:
            with suppress(ConfigError):
                self.add(label, broken.outline(more), build)
                return True
            return False

        spare = ({"name": f"broken_node_{number}"} for number in count(1))
        kept = next(filter(fits, spare))
        for setting in broken.parts_to_keep(label, settings):
            kept |= setting if fits(kept | setting) else {}
        return self.add(label, broken.outline(kept), build)

    def _tried(self, node: Node, build: Build) -> _Member:
        definitions, stems = build(node), [names.op_name(names.dataset_key(node))]
        if node.dagster.io_manager_key and self._resources is None:
            dataset: Any = next(iter(definitions.assets or ()))
            broken.break_without_io_manager(dataset, node)
        if not any(self._sharing_a_job(node)):
            definitions, stems = (
                dg.Definitions.merge(definitions, job_of(node)),
                [*stems, names.job_stem(node)],
            )
        assets = (each for each in definitions.assets or () if isinstance(each, dg.AssetsDefinition))
        specs = [spec for asset in assets for spec in asset.specs]
        keys, deps = {spec.key for spec in specs}, {dep.asset_key for spec in specs for dep in spec.deps}
        member = _Member(node, definitions, stems, keys, deps)
        members = [*self._related(member), member]
        names.refuse_clashes(each.node for each in members)
        theirs = {key: dg.mem_io_manager for each in members if (key := each.node.dagster.io_manager_key)}
        if theirs and self._resources:
            theirs |= self._resources
        whole = dg.Definitions.merge(
            *(each.definitions for each in members), dg.Definitions(resources=theirs)
        )
        dg.Definitions.validate_loadable(whole)
        return member

    def _related(self, new: _Member) -> list[_Member]:
        """Those that it could clash with, read by or form a cycle with. Trying all would take quadratic time."""
        upstream = set(new.deps)
        while more := {d for m in self._members.values() if m.keys & upstream for d in m.deps} - upstream:
            upstream |= more
        return [
            each
            for each in self._members.values()
            if each.keys & upstream
            or each.deps & new.keys
            or any(a.startswith(b) or b.startswith(a) for a in each.stems for b in new.stems)
        ]

    def _sharing_a_job(self, node: Node) -> Iterator[Node]:
        others = (each.node for each in self._members.values())
        return (other for other in others if node.dagster.job and other.dagster.job == node.dagster.job)

    def _refuse_other_timing(self, node: Node) -> None:
        for other in self._sharing_a_job(node):
            for name in ("schedule", "partitions"):
                if getattr(other, name) != getattr(node, name):
                    raise NotLoadable(
                        ("dagster", "job"),
                        f"{other.name} is also in {node.dagster.job}, and its `{name}` differs; "
                        "make them the same, or use another job",
                    )

    def _refuse_unknown_io_manager(self, node: Node) -> None:
        key = node.dagster.io_manager_key
        if self._resources is not None and key not in (None, "io_manager", *self._resources):
            raise NotLoadable(
                ("dagster", "io_manager_key"),
                f"{key} is not among the `resources` that were passed ({', '.join(self._resources) or 'none'}); "
                "correct it, or pass that IO manager too",
            )

    def _blamed(self, node: Node, build: Build, error: Exception) -> NotLoadable:
        """At fault is the setting without which the node loads, or else its name."""
        defaults = DagsterSettings()
        without: dict[SettingPath, dict[str, Any]] = {
            (name,): {name: None} for name in ("schedule", "partitions")
        }
        for name, default in defaults:
            without["dagster", name] = {"dagster": node.dagster.model_copy(update={name: default})}
        message = f"Dagster refuses it: {' '.join(str(error).split())}"
        for path, update in without.items():
            if (simpler := node.model_copy(update=update)) != node:
                with suppress(Exception):
                    self._tried(simpler, build)
                    return NotLoadable(path, message)
        return NotLoadable(("name",), message)
