"""What every listing says of an application. While it runs, the core is ahead of its status."""

from yarnkube.api import yarn_terms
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
    return str(record.body["spec"].get("workload", record.body["metadata"])["name"])


def kind(record: Record) -> str:
    return yarn_terms.application_type(record.body["spec"])


def tags(record: Record) -> list[str]:
    return yarn_terms.tags(record.body["metadata"])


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
