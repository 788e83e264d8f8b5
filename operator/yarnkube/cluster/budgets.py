"""PodDisruptionBudgets, which preemption honours where other victims will do."""

from yarnkube.cluster import pod_specs
from yarnkube.cluster.client import Json
from yarnkube.cluster.ledger import Ledger
from yarnkube.core.applications import Container
from yarnkube.core.selectors import Selector, selects
from yarnkube.core.victims import Budget


class Budgets:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._namespaces: dict[str, str] = {}
        self._by_namespace: dict[str, dict[str, tuple[Selector, Budget]]] = {}

    def changed(self, budget: Json) -> None:
        uid, namespace = budget["metadata"]["uid"], budget["metadata"]["namespace"]
        self.removed(uid)
        if (wanted := budget["spec"].get("selector")) is not None:
            selector = pod_specs.label_selector(wanted)
            allowed = budget.get("status", {}).get("disruptionsAllowed", 0)
            self._namespaces[uid] = namespace
            self._by_namespace.setdefault(namespace, {})[uid] = selector, Budget(uid, allowed)

    def removed(self, uid: str) -> None:
        if namespace := self._namespaces.pop(uid, None):
            del self._by_namespace[namespace][uid]
            if not self._by_namespace[namespace]:
                del self._by_namespace[namespace]

    def covering(self, container: Container) -> list[Budget]:
        account = self._ledger.accounts[container.ask.app.key]
        budgets = self._by_namespace.get(account.reference.namespace)
        if not budgets or not (pod := account.pod(container)):
            return []
        return [budget for selector, budget in budgets.values() if selects(selector, pod.labels)]
