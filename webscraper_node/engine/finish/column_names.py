"""Each answer names its nested values by itself, so `customer_id` may be `customer.id` in only some of them."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, count

from webscraper_node.engine.build.plan import Plan
from webscraper_node.engine.finish.step import Step
from webscraper_node.engine.incremental.changes import source_in
from webscraper_node.journal.queue import Journal
from webscraper_node.model.column_paths import IN_XML, OF_ITEM, rank_of
from webscraper_node.model.records import ByColumn
from webscraper_node.model.values import ResponseRecords


class ColumnNames(Step):
    """Gives each path one name in all answers. Those that `earlier` runs gave stay as they are."""

    edits_records, is_repeatable = False, True

    def __init__(self, plan: Plan, journal: Journal, earlier: Mapping[str, str]) -> None:
        self._plan = plan
        self._journal = journal
        mask = journal.results.secrets.mask
        self._layouts = [mask(dict(layout)) for layout in journal.paths]
        pairs = set(chain.from_iterable(map(dict.items, self._layouts)))
        # An answer that had to tell two paths apart gave one of them a longer name.
        wanted = dict(sorted(pairs, key=lambda pair: (rank_of(pair[0]), len(pair[1]), pair[1])))
        self.by_path: dict[str, str] = {}
        self._paths: dict[str, list[str]] = {}
        for path, name in chain(earlier.items(), wanted.items()):
            if path not in self.by_path:
                self._give(path, name)
        self._is_needed = any(self.by_path[path] != name for path, name in pairs)

    def is_item_column(self, column: str) -> bool:
        """Whether it belongs to the items of an exploded list. One that no answer has had goes by its name."""
        if (name := source_in(self._paths, self._plan.source_of(column))) is None:
            return self._plan.is_item_column(column)
        return self._paths[name][0].startswith(OF_ITEM)

    def apply(self, responses: Iterable[ResponseRecords]) -> Iterator[ResponseRecords]:
        return map(self._renamed, responses) if self._is_needed else iter(responses)

    def report(self) -> dict[str, dict[str, str]]:
        return {"column_paths": self.by_path}

    def _give(self, path: str, wanted: str) -> None:
        names = chain([wanted], (f"{wanted}_{number}" for number in count(2)))
        name = next(
            each for each in names if all(self._may_share(path, p) for p in self._paths.get(each, ()))
        )
        self.by_path[path] = name
        self._paths.setdefault(name, []).append(path)

    def _may_share(self, path: str, other: str) -> bool:
        """Two XML files may write the same thing with other prefixes, or as an attribute and as a child."""
        return path.startswith(IN_XML) and not any(path in each and other in each for each in self._layouts)

    def _renamed(self, response: ResponseRecords) -> ResponseRecords:
        paths = self._journal.results.secrets.mask(self._journal.paths_at(response.position))
        new = {name: self.by_path[path] for path, name in paths.items()}
        if isinstance(records := response.records, ByColumn):
            return response._replace(records=ByColumn({new.get(n, n): v for n, v in records.batch.items()}))
        return response._replace(records=[{new.get(n, n): v for n, v in each.items()} for each in records])
