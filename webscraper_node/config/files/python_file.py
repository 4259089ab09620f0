"""The Python file that `output.function` names. It is found and read here, and never run."""

import ast
import hashlib
import os
import warnings
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from symtable import symtable

from webscraper_node.config.files.project_folder import project_folder
from webscraper_node.errors import ConfigError
from webscraper_node.model.user_function import UserFunction
from webscraper_node.text.user_files import read_file

FUNCTION = ("output", "function")


class FunctionError(ConfigError):
    def __init__(self, advice: str) -> None:
        super().__init__(f"{'.'.join(FUNCTION)}: {advice}")
        self.advice = advice


def find_function(reference: str, folder: Path) -> UserFunction:
    """`reference` is `module:name` or `path.py:name`, and `folder` is the node's."""
    place, _, name = reference.rpartition(":")
    root, path = _find_file(place, folder.resolve())
    source = read_file(path, f"{'.'.join(FUNCTION)}: {path}")
    try:
        tree = _parsed(source)
        names = symtable(ast.unparse(tree), path.name, "exec").get_symbols()
    except (SyntaxError, ValueError) as error:
        line, problem = getattr(error, "lineno", None) or 1, getattr(error, "msg", error)
        raise FunctionError(f"{path}:{line} is not valid Python: {problem}") from None
    is_bound = any(each.get_name() == name and each.is_local() for each in names)
    if not is_bound and not any(module.endswith("*") for module in _imports(tree, ())):
        found = ", ".join(functions_defined(source))
        raise FunctionError(f"{path} has no function {name}; " + (f"it has {found}" if found else "add it"))
    return UserFunction(name, ".".join(_module_parts(root, path)), str(root), str(path), source)


def functions_defined(source: bytes) -> list[str]:
    return [each.name for each in _parsed(source).body if isinstance(each, ast.FunctionDef)]


def code_digest(function: UserFunction) -> str:
    """Of the function's file, and of the user's other files that it imports."""
    root, sources = Path(function.root), {Path(function.path): function.source}
    is_among_libraries = root.name in ("site-packages", "dist-packages")
    package = function.module.partition(".")[0]
    for path in (unread := list(sources)):
        try:
            modules = list(_imports(_parsed(sources[path]), path.parent.relative_to(root).parts))
        except (SyntaxError, ValueError):
            continue  # importing it will say so
        for parts in (module.split(".") for module in modules):
            files = (_module_file(root, parts[:length]) for length in range(1, len(parts) + 1))
            for file in files if parts[0] == package or not is_among_libraries else ():
                if file and file not in sources:
                    sources[file] = read_file(file, f"{'.'.join(FUNCTION)}: {file}")
                    unread.append(file)
    # By lines, so that a checkout with other line ends is the same code.
    return hashlib.sha256(repr([source.splitlines() for source in sources.values()]).encode()).hexdigest()


def _parsed(source: bytes) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(source)


def _find_file(place: str, folder: Path) -> tuple[Path, Path]:
    """The folder that imports start at, and the file."""
    if place.endswith(".py"):
        path = Path(os.path.normpath(folder / place.replace("\\", "/")))
        if not os.path.isfile(path):  # noqa: PTH113, as Path's raises for a name that is too long
            raise FunctionError(f"there is no file {path}; give its path from the node file's folder")
        return _import_root(path.parent), path
    parts, project = place.split("."), project_folder(folder)
    own = [each for each in (folder, *folder.parents) if each.is_relative_to(project)]
    for start in (*own, *_installed_in(parts[0])):
        if found := _module_file(start, parts):
            return _import_root(start), found
    raise FunctionError(
        f"there is no {'/'.join(parts)}.py in {folder} or above it in the project, and no such module is installed"
    )


def _import_root(folder: Path) -> Path:
    """Above the package that the folder is in, so that relative imports work."""
    return next((f for f in (folder, *folder.parents) if not (f / "__init__.py").is_file()), folder)


def _installed_in(package: str) -> list[Path]:
    """A top-level name is looked up without importing it."""
    try:
        spec = find_spec(package)
    except (ValueError, ImportError):
        return []
    places = spec and (spec.submodule_search_locations or [str(spec.origin)] * spec.has_location)
    return [Path(place).parent for place in places or ()]


def _module_file(root: Path, parts: list[str]) -> Path | None:
    stem = root.joinpath(*parts)
    return next(filter(os.path.isfile, (stem / "__init__.py", Path(f"{stem}.py"))), None)


def _module_parts(root: Path, path: Path) -> tuple[str, ...]:
    return (path.parent if path.stem == "__init__" else path.with_suffix("")).relative_to(root).parts


def _imports(tree: ast.Module, package: tuple[str, ...]) -> Iterator[str]:
    """Dotted names, of which the last part may be a module or something inside one."""
    for statement in ast.walk(tree):
        if isinstance(statement, ast.Import):
            yield from (each.name for each in statement.names)
        elif isinstance(statement, ast.ImportFrom):
            above = package[: len(package) + 1 - statement.level] if statement.level else ()
            for each in statement.names:
                yield ".".join(filter(None, (*above, statement.module, each.name)))
