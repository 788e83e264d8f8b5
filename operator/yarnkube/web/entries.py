"""What every listing says of an application. While it runs, the core is ahead of its status."""

from datetime import datetime
from functools import lru_cache

from yarnkube.api.fields import Condition
from yarnkube.cluster.members import Group
from yarnkube.cluster.pods import Pod
from yarnkube.controllers.records import Record
from yarnkube.controllers.replica import Replica
from yarnkube.core.applications import Application
from yarnkube.core.lifecycle import State


def listed(replica: Replica) -> list[Record]:
    """An application is known by its ID, which it has once it is accepted or refused."""
    return [record for record in replica.applications.records.values() if record.stored.application_id]


def identifier(record: Record) -> str:
    return record.stored.application_id or ""


def name(record: Record) -> str:
    return str(record.workload["name"]) if record.workload else record.reference.name


def kind(record: Record) -> str:
    """YARN's application type, such as SPARK."""
    return str(record.workload["kind"]).upper() if record.workload else "YARN"


def live(record: Record) -> Application | None:
    return record.account.run.app if record.account else None


def state(record: Record) -> State:
    return record.stored.state or State.ACCEPTED


def queue(record: Record) -> str:
    return record.account.run.app.queue.path if record.account else record.stored.queue or ""


def priority(record: Record) -> int:
    return record.account.run.app.priority if record.account else record.stored.priority or 0


def wait(record: Record) -> Condition | None:
    conditions = record.stored.conditions
    return conditions[0] if conditions and conditions[0].status == "False" else None


def pods(replica: Replica, record: Record) -> list[Pod]:
    if isinstance(record.account, Group):
        return [member.pod for member in record.account.members]
    return replica.ledger.pods_of(record.reference.uid)


@lru_cache(maxsize=1 << 15)
def milliseconds(timestamp: str | None) -> int:
    """Since 1970. As in YARN, 0 is what has not happened yet."""
    return int(datetime.fromisoformat(timestamp).timestamp() * 1000) if timestamp else 0
