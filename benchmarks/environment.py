"""The peers' own virtual environment, which keeps their dependencies apart from ours."""

import re
import subprocess
import sys
from pathlib import Path

from benchmarks.timing import Timing, time_command

FOLDER = Path(__file__).with_name(".venv")
PYTHON = FOLDER / "bin" / "python"
REQUIREMENTS = Path(__file__).with_name("requirements.txt")
PEERS = Path(__file__).with_name("peers")


def install_peers() -> None:
    """Make the environment, unless it was already made from these requirements with this Python."""
    stamp = FOLDER / "made-from.txt"
    wanted = f"{sys.version}\n{REQUIREMENTS.read_text()}"
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing the peers into {FOLDER}", file=sys.stderr)
    try:
        subprocess.run([sys.executable, "-m", "venv", "--clear", FOLDER], check=True)
        subprocess.run([PYTHON, "-m", "pip", "install", "--quiet", "-r", REQUIREMENTS], check=True)
    except subprocess.CalledProcessError:
        raise SystemExit(f"could not install {REQUIREMENTS}; the messages are above") from None
    stamp.write_text(wanted)


def run_peer(folder: Path, script: str, *arguments: object) -> Timing:
    install_peers()
    return time_command([PYTHON, PEERS / script, *arguments], folder)


def peer_versions() -> str:
    """The installed version of each requirement, as one line."""
    names = re.findall(r"^[\w.-]+", REQUIREMENTS.read_text(), re.MULTILINE)
    script = "import sys, importlib.metadata as m; print(*map(m.version, sys.argv[1:]))"
    versions = subprocess.check_output([PYTHON, "-c", script, *names], text=True).split()
    return ", ".join(f"{name} {version}" for name, version in zip(names, versions, strict=True))
