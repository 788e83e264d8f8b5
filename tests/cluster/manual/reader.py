"""Somebody who types a page's commands as they stand, in a checkout."""

import re

import yaml

from lab.paths import ROOT
from tests.api.manual import QUOTATIONS
from tests.waiting import eventually

APPLICATION_ID = re.compile(r"application_[0-9]+_[0-9]+")


class Reader:
    def __init__(self, page, kubectl, folder):
        self.page = page
        self._cluster = kubectl.cluster
        self._folder = folder
        for name in ("examples", "charts", "crds", "Dockerfile"):
            (folder / name).symlink_to(ROOT / name)
        config = yaml.safe_load(self._cluster.kubeconfig.read_text())
        config["contexts"][0]["context"]["namespace"] = kubectl.namespace
        (folder / "kubeconfig").write_text(yaml.safe_dump(config))

    def run(self, script):
        start = 'cd "$0"; export KUBECONFIG=$0/kubeconfig'
        return self._cluster.run("bash", "-eo", "pipefail", "-c", f"{start}\n{script}", str(self._folder))

    def follow(self, prelude="", replacing=None, quoted_from=None):
        """Runs the page's blocks of commands, and returns what they printed.

        `prelude` is shell that comes before each, with stand-ins for the programs that cannot run here. `replacing`
        maps the page's made-up names to real ones. `quoted_from` is a command that prints all that the page quotes.
        """
        printed = []
        for command in self.page.commands:
            if line := command.for_a_cluster:
                for made_up, real in (replacing or {}).items():
                    line = line.replace(made_up, real)
                printed.append(self.run(f"{prelude}\n{line}"))
                assert not command.shown or printed[-1] == command.shown
        for quotation in self.page.blocks(*QUOTATIONS):
            assert quoted_from, f"nothing prints {quotation}"

            def is_printed(quotation=quotation):
                assert APPLICATION_ID.sub("ID", quotation).strip() in APPLICATION_ID.sub("ID", self.run(quoted_from))

            eventually(is_printed)
        return "".join(printed)
