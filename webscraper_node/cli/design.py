"""What `suggest` and `repair` print and write."""

from dataclasses import asdict
from difflib import unified_diff
from pathlib import Path

from webscraper_node.cli import terminal
from webscraper_node.config.files.loading import nodes_around, refuse_twins
from webscraper_node.config.files.yaml_file import parse_yaml, read_text
from webscraper_node.config.files.yaml_text import rewritten
from webscraper_node.config.node import Node
from webscraper_node.connections.storage.local import disk_errors
from webscraper_node.engine.design.repair import Repair, with_changes
from webscraper_node.engine.design.suggest import SuggestedNode, Suggestion
from webscraper_node.errors import ConfigError, RunError
from webscraper_node.text.user_files import replace_file

_ROW_PAGES = "pages"
_OUTCOMES = {
    "kept": "still works",
    "repaired": "repaired",
    "guessed": "none of its old values is left, so this is a guess; check it",
    "lost": "not found; set its selector yourself, or remove it",
}


def parse_examples(texts: list[str]) -> dict[str, str]:
    examples = {}
    for text in texts:
        name, _, value = map(str.strip, text.partition("="))
        if not (name and value) or name in examples:
            raise ConfigError(f"--example {text!r}: give each name once, with a value, as in price=9.80")
        examples[name] = value
    return examples


def chosen_nodes(suggestion: Suggestion, take: str) -> list[SuggestedNode]:
    """The node that `--take` names, after the one that it reads from."""
    if take.lower() == _ROW_PAGES and suggestion.why_no_row_pages:
        raise RunError(
            f"--take {_ROW_PAGES}: {suggestion.why_no_row_pages}\n"
            f"Without --take, the node reads {suggestion.label}."
        )
    choices = {"0": suggestion} | _other_readings(suggestion)
    if (chosen := choices.get(take.lower())) is None:
        raise ConfigError(f"--take: {take!r} is not a reading of this page; use {', '.join(choices)}")
    return [suggestion, chosen] if chosen is suggestion.row_pages else [chosen]


def _other_readings(suggestion: Suggestion) -> dict[str, SuggestedNode]:
    """By what `--take` calls them. The rows' pages have a name, so that one command fits every site."""
    numbered = enumerate((each for each in suggestion.others if each is not suggestion.row_pages), 1)
    named = {_ROW_PAGES: suggestion.row_pages} if suggestion.row_pages else {}
    return named | {str(number): each for number, each in numbered}


def other_nodes(path: Path) -> dict[Path, Node]:
    """The nodes near the files that `--write` makes."""
    own = [each.resolve() for each in _paths_for(path)]
    return {each: node for each, node in nodes_around(path.parent).items() if each.resolve() not in own}


def _paths_for(path: Path) -> list[Path]:
    return [path, path.parent / f"{path.stem}_pages{path.suffix}"]


def write_nodes(nodes: list[SuggestedNode], path: Path, others: dict[Path, Node]) -> list[Path]:
    paths = _paths_for(path)[: len(nodes)]
    for each, suggested in zip(paths, nodes, strict=True):
        refuse_twins(each, suggested.node, others)
    files = dict(zip(paths, (node.yaml for node in nodes), strict=True))
    for each, text in files.items():
        if each.exists() and not (each.is_file() and read_text(each) == text):
            raise ConfigError(f"--write: {each} is already there; give another name")
    with disk_errors(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        for each, text in files.items():
            replace_file(each, text.encode())
    return paths


def show_suggestion(suggestion: Suggestion, nodes: list[SuggestedNode], as_json: bool) -> None:
    if as_json:
        others = [{"label": each.label, "node": each.settings} for each in suggestion.others]
        chosen = nodes[-1]
        found = {"label": chosen.label, "node": chosen.settings, "others": others, "notes": chosen.notes}
        terminal.print_json(found | ({"records": suggestion.sample.records} if chosen is suggestion else {}))
        return
    for node in nodes:
        terminal.say(f"# {node.label}", bold=True)
        terminal.say(node.yaml.rstrip())
    if nodes[-1] is suggestion:
        terminal.show_records(suggestion.sample)
        if suggestion.others:
            terminal.say("\nOther readings, for --take", bold=True)
        for choice, other in _other_readings(suggestion).items():
            terminal.say(f"  {choice:<5}  {other.label}")
    terminal.show_warnings(note for node in nodes for note in node.notes)


def finish_repair(repair: Repair, path: Path, is_saved: bool, as_json: bool) -> None:
    before = read_text(path)
    changes = repair.changes
    after = rewritten(before, with_changes(parse_yaml(before, str(path)).data, changes))
    lines = unified_diff(before.splitlines(), after.splitlines(), str(path), str(path), lineterm="", n=2)
    diff = "\n".join(lines)
    if is_saved := is_saved and bool(changes and repair.sample.records):
        with disk_errors(path):
            replace_file(path, after.encode())
    if as_json:
        fields = {name: asdict(field) for name, field in repair.fields.items()}
        found = {"node": repair.node.shown(), "diff": diff, "fields": fields, "written": is_saved}
        terminal.print_json(found | {"records": repair.sample.records})
        return
    terminal.say(diff + "\n" if changes else "No setting needs to change.")
    for name, field in repair.fields.items():
        same = f"; {field.same} of {field.compared} values are as last published" * bool(field.compared)
        terminal.say(f"  {name}: {_OUTCOMES[field.outcome]}{same}")
    terminal.show_records(repair.sample)
    if changes:
        terminal.say(f"\nSaved {path}" if is_saved else "\nNothing was saved. To save this, add --write.")
