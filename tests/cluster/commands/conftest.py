import pytest
import yaml

from tests.commands.running import Yarn


@pytest.fixture
def yarn(cluster):
    """As the cluster's administrator."""
    return Yarn(cluster.kubeconfig)


@pytest.fixture
def user(cluster, kubectl, tmp_path):
    """Makes the commands of a user who has rights in the test's namespace alone, with a kubeconfig of their own."""

    def user(name, *groups):
        config = yaml.safe_load(cluster.kubeconfig.read_text())
        config["users"][0]["user"] |= {"as": name, "as-groups": list(groups)}
        config["contexts"][0]["context"]["namespace"] = kubectl.namespace
        (path := tmp_path / f"{name}.kubeconfig").write_text(yaml.safe_dump(config))
        return Yarn(path)

    return user
