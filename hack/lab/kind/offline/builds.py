"""Running the recipes, and keeping what they make in .tools/ under a digest of what went in."""

import hashlib
import os
import shutil
import subprocess
import tempfile
import tomllib
from collections.abc import Sequence
from pathlib import Path

from lab import tools
from lab.paths import KUBERNETES_BIN, PYTHON_BIN, ROOT, TOOLS
from lab.provider import LabError

BUILDS = TOOLS / "offline"
RECIPES = Path(__file__).parent / "recipes"
NODE_ADDITIONS = Path(__file__).parent / "node"
PYTHON = ("python 3.12.*", "pip")
COREDNS = ("coredns ==1.8.4",)


def engine() -> Path:
    return _build("engine")


def node() -> Path:
    tools.install(BUILDS / "coredns", COREDNS)
    additions = [path.read_text() for path in sorted(NODE_ADDITIONS.rglob("*")) if path.is_file()]
    arguments = [NODE_ADDITIONS, KUBERNETES_BIN, BUILDS / "coredns/bin/coredns"]
    return _build("node", arguments, [tools.KUBERNETES_VERSION, *COREDNS, *additions])


def base() -> Path:
    tools.install(BUILDS / "python", PYTHON)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    requirements = [*project["project"]["dependencies"], *project["build-system"]["requires"]]
    return _build("base", [BUILDS / "python", *requirements], [*PYTHON, *requirements])


def virtual_machine() -> Path:
    return _build("virtual-machine")


def _build(recipe: str, arguments: Sequence[str | Path] = (), inputs: Sequence[str] = ()) -> Path:
    """A build takes its name only when it is whole, so an interrupted or concurrent one does no harm."""
    digest = hashlib.sha256("\0".join([_script(recipe), *inputs]).encode()).hexdigest()[:12]
    result = BUILDS / f"{recipe}-{digest}"
    if not result.exists():
        BUILDS.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=BUILDS, prefix="unfinished-") as scratch:
            output = Path(scratch) / "output"
            follow(recipe, output, arguments)
            if not result.exists():
                output.rename(result)
    return result


def follow(recipe: str, output: Path, arguments: Sequence[str | Path]) -> None:
    """Have the recipe fill the new folder `output`."""
    output.mkdir()
    apt = output.with_suffix(".apt")
    environment = os.environ | {"APT": str(apt), "PATH": f"{PYTHON_BIN}:{os.environ['PATH']}:/usr/sbin"}
    apt.mkdir()
    argv = ["bash", "-c", _script(recipe), recipe, *map(str, arguments)]
    done = subprocess.run(argv, cwd=output, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    shutil.rmtree(apt)
    if done.returncode:
        raise LabError(f"the recipe {recipe}.sh failed: {(done.stdout + done.stderr)[-3000:]}")


def _script(recipe: str) -> str:
    return (RECIPES / "lib.sh").read_text() + (RECIPES / f"{recipe}.sh").read_text()
