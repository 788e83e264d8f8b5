import pytest

from tests.commands.hdfs import hdfs
from tests.commands.running import Yarn

__all__ = ["hdfs"]


@pytest.fixture
def yarn(tmp_path):
    """With no cluster, until a test writes this file."""
    return Yarn(tmp_path / "kubeconfig")
