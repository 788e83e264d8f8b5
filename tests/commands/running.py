"""The commands as a user runs them, but in this process, which saves each the time to start."""

import json

from click.testing import CliRunner

from yarnkube.cli.main import main


class Yarn:
    def __init__(self, kubeconfig, *flags):
        self.kubeconfig = kubeconfig
        self._flags = flags

    def using(self, *flags):
        return Yarn(self.kubeconfig, *self._flags, *flags)

    def run(self, command, *arguments, stdin=None):
        """A crash is raised, so it cannot pass for a refusal."""
        environment = {"KUBECONFIG": str(self.kubeconfig), "KUBERNETES_SERVICE_HOST": None, "HADOOP_USER_NAME": "alice"}
        words = [command, *self._flags, *map(str, arguments)]
        return CliRunner().invoke(main, words, stdin, environment, catch_exceptions=False)

    def __call__(self, *words, stdin=None):
        result = self.run(*words, stdin=stdin)
        assert result.exit_code == 0, result.output
        return result.stdout

    def json(self, command, *arguments, stdin=None):
        return json.loads(self(command, "-o", "json", *arguments, stdin=stdin))

    def fails(self, exit_code, *words, stdin=None):
        result = self.run(*words, stdin=stdin)
        assert result.exit_code == exit_code, result.output
        return result.output


def report(printed):
    """The `Key : value` lines."""
    pairs = (line.lstrip("\t").partition(" : ") for line in printed.splitlines())
    return {key: value for key, separator, value in pairs if separator}


def table(printed):
    """The rows below a total and a header."""
    return [[cell.strip() for cell in line.split("\t")] for line in printed.splitlines()[2:]]
