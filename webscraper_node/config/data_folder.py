"""Where a node's output and work go when its settings do not say."""

from pathlib import Path

_PROJECT_FILES = ("pyproject.toml", "dg.toml")


def data_path(folder: Path, kind: str, asset_path: list[str]) -> Path:
    """Beside the node, except in the source package of a `dg` project. What is there already stays in use."""
    beside = folder / kind / asset_path[-1]
    root = _dg_project(folder)
    # Its nodes share one folder, so two of one name need their prefixes.
    return beside if root is None or beside.exists() else root.joinpath(kind, *asset_path)


def _dg_project(folder: Path) -> Path | None:
    """`dg` keeps components in PACKAGE/defs, or in src/PACKAGE/defs."""
    for defs in (folder, *folder.parents):
        above = defs.parent.parent
        if defs.name == "defs" and (above.name == "src" or (defs.parent / "__init__.py").exists()):
            roots = (
                each for each in (above, *above.parents) if any((each / f).exists() for f in _PROJECT_FILES)
            )
            return above.parent if above.name == "src" else next(roots, above)
    return None
