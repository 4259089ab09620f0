"""The simplest field that gives the wanted value in each row."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from turbohtml import Element

from webscraper_node.detect.groups import spread
from webscraper_node.detect.labels import label_of
from webscraper_node.detect.page import Part
from webscraper_node.detect.proposal import Alternatives
from webscraper_node.detect.reader import RowReader
from webscraper_node.detect.steps import Step, position_step, steps_of, tag_step
from webscraper_node.extract.rows.fields import Field

TEXT = Field()
_MAX_ROUNDS = 3
_MAX_CANDIDATES = 120
_MAX_ALTERNATIVES = 3
_MAX_DEPTH = 12
_LABEL_COST = 2.2
_LOOSE_COST = 6
_COST_OF_ALTERNATIVE = 2


class Target(NamedTuple):
    row: Part
    part: Part | None  # None if the row should give nothing
    value: Any = None


class Fit(NamedTuple):
    alternatives: Alternatives
    right: int  # rows that give the wanted value
    wrong: int  # rows that give another
    cost: float = 0

    @property
    def merit(self) -> tuple[int, float]:
        return self.right - self.wrong, -self.cost


class _Trial(NamedTuple):
    field: Field
    cost: float
    matched: set[int]
    right: set[int]
    wrong: set[int]


class FieldFinder(RowReader):
    def targets(self, parts: Mapping[Part, Part | None], how: Field) -> list[Target]:
        """`parts` has the element to read in each row."""
        return [Target(row, part, part and self.own_value(how, part)) for row, part in parts.items()]

    def find(self, targets: Sequence[Target], how: Field = TEXT) -> Fit | None:
        """`how` has the attribute and the regular expression. The search is on a sample, and the check on all rows."""
        sample = spread([each for each in targets if each.part], 8) + spread(targets, 6)
        best: Fit | None = None
        for _ in range(_MAX_ROUNDS):
            sample = list({each.row: each for each in sample}.values())
            if (fit := self._search(sample, how)) is None:
                break
            fit = self.check(fit.alternatives, targets)._replace(cost=fit.cost)
            best = fit if best is None or fit.merit > best.merit else best
            known = {each.row for each in sample}
            missed = [
                each for each in targets if (self.value(fit.alternatives, each.row) or None) != each.value
            ]
            news = {(e.row.shape, e.part and _kind(e.part, e.row)): e for e in missed if e.row not in known}
            if not news:
                break
            sample += spread(list(news.values()), 8)
        return best

    def check(self, alternatives: Alternatives, targets: Sequence[Target]) -> Fit:
        values = [(self.value(alternatives, each.row), each.value) for each in targets]
        outcomes = Counter(value == wanted for value, wanted in values if value)
        return Fit(alternatives, outcomes[True], outcomes[False])

    def _search(self, targets: list[Target], how: Field) -> Fit | None:
        wanted = sum(bool(each.value) for each in targets)
        trials: list[_Trial] = []
        least = float("inf")  # the cost of the cheapest that is right in every row
        for field, cost in _candidates(targets, how):
            if cost >= least:
                break
            trial = self._try(field, cost, targets)
            if trial.right:
                trials.append(trial)
            if len(trial.right) == wanted and not trial.wrong:
                least = min(least, trial.cost)
        fits = [Fit((each.field,), len(each.right), len(each.wrong), each.cost) for each in trials]
        if fits and least > 4:
            fits += _chains([each for each in trials if each.field.css])
        return max(fits, key=lambda fit: fit.merit, default=None)

    def _try(self, field: Field, cost: float, targets: list[Target]) -> _Trial:
        matched, right, wrong, crowded = set[int](), set[int](), set[int](), 0
        loose = 0  # rows in which only the regular expression finds the value, among much else
        for at, (row, part, wanted) in enumerate(targets):
            if matches := self.matches(field, row):
                matched.add(at)
                crowded += len(matches) > 1 and not field.all
                loose += bool(part and field.regex and not _is_close(matches[0], part))
                if value := self.value_of(field, row, matches):
                    (right if value == wanted else wrong).add(at)
        # The first of several matches is another as soon as a line before it is added or left out.
        doubt = 4 if targets[0].row is targets[0].row.page.root else 1
        return _Trial(
            field,
            cost + (doubt * crowded + _LOOSE_COST * loose) / max(len(matched), 1),
            matched,
            right,
            wrong,
        )


def _is_close(match: Element, part: Part) -> bool:
    found = part.page.part(match)
    return part.holds(found) or (found.holds(part) and found.letters <= 3 * part.letters + 80)


def _chains(trials: list[_Trial]) -> Iterator[Fit]:
    """Lists in which each selector serves rows that those before it do not match."""
    chain, done = Fit((), 0, 0, -_COST_OF_ALTERNATIVE), set[int]()

    def extended(trial: _Trial) -> Fit:
        right, wrong = chain.right + len(trial.right - done), chain.wrong + len(trial.wrong - done)
        cost = chain.cost + trial.cost + _COST_OF_ALTERNATIVE
        return Fit((*chain.alternatives, trial.field), right, wrong, cost)

    def safety(trial: _Trial) -> tuple[bool, int, tuple[int, float]]:
        return bool(trial.right - done), -len(trial.wrong - done), extended(trial).merit

    for _ in range(_MAX_ALTERNATIVES if trials else 0):
        yield from map(extended, trials)
        best = max(trials, key=safety)
        chain = extended(best)
        done |= best.matched


def _kind(part: Part, row: Part) -> tuple[str, ...]:
    return tuple(steps_of(each)[0].css for each in islice(part.lineage(row), 3))


def _candidates(targets: list[Target], how: Field) -> list[tuple[Field, float]]:
    costs: dict[Field, float] = {}
    present = [(row, part) for row, part, _ in targets if part]
    commonest = Counter(_kind(part, row) for row, part in present).most_common(4)
    examples = {_kind(part, row): (row, part) for row, part in present}
    for row, part in [*present[:1], *(examples[kind] for kind, _ in commonest)]:
        if part is row:
            costs[how] = 0
        for cost, css in _selectors(part, row, is_text=not how.attribute and part.tag != "img"):
            costs.setdefault(how._replace(css=css), cost)
        if label := label_of(part, row):
            cost = _LABEL_COST if label.is_marked else 2 * _LABEL_COST
            costs[how._replace(xpath=label.xpath)] = costs[
                how._replace(xpath=label.xpath, regex=how.regex or label.regex)
            ] = cost
    ranked = sorted(costs.items(), key=lambda each: each[1])
    last_resorts = [each for each in ranked[_MAX_CANDIDATES:] if (each[0].css or "").startswith(":scope")]
    return ranked[:_MAX_CANDIDATES] + last_resorts


def _selectors(part: Part, row: Part, is_text: bool) -> Iterator[Step]:
    is_page = row is row.page.root
    lineage = list(islice(part.lineage(row), _MAX_DEPTH))
    for height, holder in enumerate(lineage[: 4 if is_text else 1]):
        if holder.letters > 3 * part.letters + 40:
            break
        steps, tag = steps_of(holder, with_id=is_page), tag_step(holder)
        own = [step._replace(cost=step.cost + height / 20) for step in dict.fromkeys([*steps[:3], tag])]
        yield from own
        yield from (Step(step.cost + 0.5, tag.css + step.css) for step in own if step.css[0] in ".[")
        for distance, above in enumerate([*lineage, row][height + 1 : height + (7 if height == 0 else 3)]):
            for outer in steps_of(above, with_id=is_page)[: 4 if above is row else 3]:
                for step in dict.fromkeys([own[0], tag]):
                    yield outer._replace(cost=outer.cost + distance / 20).then(" ", step)
                    if distance == 0:
                        yield outer._replace(cost=outer.cost + 0.2).then(" > ", step)
        yield from _told_apart(holder, row, own[0])
    yield from _by_position(lineage, row)


def _told_apart(part: Part, row: Part, own: Step) -> Iterator[Step]:
    """From the first match of the same selector, and by what stands before it."""
    first = row.element.select_one(own.css)
    if first is not None and first != part.element:
        for other in islice((p for p in row.page.part(first).lineage(row) if not p.holds(part)), 3):
            for step in steps_of(other)[:2]:
                excluded = step.css if other.element == first else f"{step.css} *"
                yield Step(own.cost + step.cost + 1, f"{own.css}:not({excluded})")
    for child in part.children[:2]:
        step = steps_of(child)[0]
        yield Step(own.cost + step.cost + 1, f"{own.css}:has({step.css})")
    before = next((node for node in part.element.previous_siblings if type(node) is Element), None)
    if before is not None:
        step = steps_of(row.page.part(before))[0]
        yield step._replace(cost=step.cost + 1.5 + 2 * (step.css == own.css)).then(" + ", own)
    yield Step(own.cost + 3.5, f"{own.css}:last-child")
    yield Step(own.cost + 3.5, f"{own.css}:not(:only-child)")


def _by_position(lineage: list[Part], row: Part) -> Iterator[Step]:
    path: Step | None = None
    for part in lineage:
        exact = position_step(part)
        if path is not None:
            yield steps_of(part, with_id=row is row.page.root)[0].then(" > ", path)
            yield exact.then(" ", steps_of(lineage[0])[0])
        is_alone = part.parent is not None and len(part.parent.children) == 1
        step = tag_step(part)._replace(cost=1) if is_alone else exact
        path = step if path is None else step._replace(cost=1).then(" > ", path)
        yield path._replace(cost=path.cost + 2 * is_alone)
    if path is not None and lineage[-1].parent is row:
        yield Step(2.5, ":scope").then(" > ", path)
