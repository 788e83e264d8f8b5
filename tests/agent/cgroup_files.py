"""Ordinary files laid out as a node's cgroups of version 2, for tests that need no kernel to enforce them."""

from yarnkube.agent.slice import NAME

BURSTABLE = "kubepods/burstable"
SLICE = f"{BURSTABLE}/{NAME}"
NEW_GROUP = {"cpu.max": "max 100000", "cpu.weight": "100", "cpu.stat": "usage_usec 0\nthrottled_usec 0"}


def lay_out(root, agent_uid):
    """The slice is there already, since only a kernel fills a new directory."""
    (root / BURSTABLE / f"pod{agent_uid}").mkdir(parents=True)
    (root / "cgroup.controllers").touch()
    (root / SLICE).mkdir()
    for name, text in NEW_GROUP.items():
        (root / SLICE / name).write_text(text)
