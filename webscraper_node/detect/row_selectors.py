"""A short selector that matches the given rows, and nothing else on the page."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations, islice

from webscraper_node.detect.groups import spread
from webscraper_node.detect.page import Page, Part
from webscraper_node.detect.steps import POSITION_COST, Step, position_step, steps_of, tag_step
from webscraper_node.detect.table_rows import table_of

_MAX_TRIED = 160
_MAX_ANCESTORS = 8
_GOOD_ENOUGH = 2.5  # no narrowed selector costs less
_COST_OF_ALL_WRONG = 150  # so that one wrong row in 30 weighs as much as a generated class
_ERROR_OF_STRAY_ROW = 0.1  # a row of headings, or of another table, is wrong however many are right


def selector_for_rows(page: Page, rows: list[Part]) -> str:
    """The nearest there is, if none is exact."""
    wanted, errors = set(rows), dict[Step, float]()
    tables = {table_of(row) for row in rows if row.tag == "tr"}

    def loss(step: Step) -> float:
        if step not in errors:
            found = page.rows(step.css)
            errors[step] = 1 - 2 * len(wanted.intersection(found)) / (len(found) + len(wanted))
            if tables:
                others = [each for each in found if each not in wanted]
                has_headings = any(all(cell.tag == "th" for cell in each.children) for each in others)
                has_other_table = any(table_of(each) not in tables for each in others)
                errors[step] += _ERROR_OF_STRAY_ROW * (has_headings + has_other_table)
        return step.cost + (errors[step] and 3 + errors[step] * _COST_OF_ALL_WRONG)

    best = tag_step(rows[0])._replace(cost=POSITION_COST)

    def improve(candidates: Iterator[Step]) -> Step:
        found = best
        for step in sorted(set(candidates))[:_MAX_TRIED]:
            if step.cost >= loss(found):
                break
            found = min(found, step, key=loss)
        return found

    best = improve(_plain(rows))
    if loss(best) > _GOOD_ENOUGH:
        best = improve(_narrowed(page, rows, sorted(errors, key=loss)[:2]))
    if errors[best]:
        best = improve(_narrowed(page, rows, [best]))
    return best.css


def _shared(parts: list[Part], with_id: bool = False) -> list[Step]:
    sample = spread(parts, 30)
    counts = Counter(step for part in sample for step in steps_of(part, with_id))
    return sorted(step for step, count in counts.items() if count >= 0.9 * len(sample))


def _plain(rows: list[Part]) -> Iterator[Step]:
    own, tag = _shared(rows), tag_step(rows[0])
    named = [step for step in own if step.css[0] in ".["]
    yield from (step._replace(cost=step.cost + 1.5 * (step == tag and step.cost > 1.5)) for step in own)
    yield from (Step(step.cost + 0.4, tag.css + step.css) for step in named)
    yield from (one.then("", other) for one, other in combinations(named[:4], 2))
    level = rows
    for depth in range(_MAX_ANCESTORS):
        if not (level := list(dict.fromkeys(part.parent for part in level if part.parent))):
            return
        outer = _shared(level, with_id=True)
        for above in outer[:3]:
            for step in {*own[:2], tag}:
                yield above._replace(cost=above.cost + depth / 10).then(" " if depth else " > ", step)
                if depth in (1, 2):
                    yield above.then(" > *" * depth + " > ", step._replace(cost=step.cost + depth))


def _narrowed(page: Page, rows: list[Part], bases: list[Step]) -> Iterator[Step]:
    """By what the rows hold, by what only the others are, or at last by where the rows stand."""
    wanted, sample = set(rows), spread(rows, 8)
    held = Counter(s for row in sample for s in {s for p in row.inside()[1:60] for s in steps_of(p)[:2]})
    common = sorted(step for step, count in held.items() if count == len(sample))
    around = _common_ancestors(rows)
    for base in bases:
        others = spread([part for part in page.rows(base.css) if part not in wanted], 4)
        for step in islice((s for s in common if not all(o.element.select_one(s.css) for o in others)), 6):
            yield Step(base.cost + step.cost + 0.5, f"{base.css}:has({step.css})")
        for other in others:
            for part in islice((p for p in other.lineage() if not p.holds(rows[0])), _MAX_ANCESTORS):
                for step in steps_of(part, with_id=True)[:3]:
                    excluded = step.css if part is other else f"{step.css} *"
                    yield Step(base.cost + step.cost + 1.5, f"{base.css}:not({excluded})")
        for part in around:
            for step in (*steps_of(part, with_id=True)[:2], position_step(part)):
                yield step.then(" > " if part is rows[0].parent and " " not in base.css else " ", base)
    if around and all(row.parent is around[0] for row in rows):
        path = (_shared(rows) or [tag_step(rows[0])])[0]
        for part in around:
            yield steps_of(part, with_id=True)[0].then(" > ", path)
            path = position_step(part)._replace(cost=2.5).then(" > ", path)


def _common_ancestors(rows: list[Part]) -> list[Part]:
    above = (part for part in rows[0].lineage() if part is not rows[0] and part.holds(rows[-1]))
    return list(islice(above, 2 * _MAX_ANCESTORS))
