"""One folder in .tools/ holds Java and Spark. `spark-submit` runs from it, and the image is a copy of it."""

import shutil
import subprocess
import sys
from pathlib import Path

from lab import tools
from lab.kind import layout
from lab.kind.provider import KindCluster
from lab.paths import TOOLS

VERSION = "4.3.0"
IMAGE = "localhost/spark:dev"
FOLDER = TOOLS / f"spark-{VERSION}"
PROGRAMS = FOLDER / "programs"
LIBRARIES = FOLDER / "libraries"
PACKAGES = ("openjdk 17.*", "bash")


def install() -> None:
    tools.install(PROGRAMS, PACKAGES)
    receipt = FOLDER / "installed"
    if not receipt.exists():
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--upgrade"]
        subprocess.run([*pip, f"--target={LIBRARIES}", f"pyspark=={VERSION}"], check=True)
        receipt.touch()


def environment(cluster: KindCluster) -> dict[str, str]:
    """The cluster's, with `spark-submit` on PATH."""
    home, inherited = LIBRARIES / "pyspark", cluster.environment()
    path = f"{home / 'bin'}:{inherited['PATH']}"
    return inherited | {"JAVA_HOME": str(PROGRAMS / "lib/jvm"), "SPARK_HOME": str(home), "PATH": path}


def load_image(cluster: KindCluster, node: str) -> None:
    """Build it, and put it on the node."""
    shutil.copytree(Path(__file__).parent / "image", FOLDER, dirs_exist_ok=True)
    cluster.run("docker", "build", f"--tag={IMAGE}", *cluster.sources.build_arguments, str(FOLDER))
    cluster.run("kind", "load", "docker-image", f"--nodes={layout.container(cluster.name, node)}", IMAGE)
