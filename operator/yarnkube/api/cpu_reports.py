"""What the operator and the agents tell each other.

The operator annotates a limited Node with its allotment. That node's agent answers in a Lease of its own, which it
renews as a kubelet does. A node without a limit has neither.
"""

from pydantic import BaseModel, ConfigDict, TypeAdapter
from pydantic.alias_generators import to_camel

from yarnkube.core.cpu import Allotment

ALLOTMENT = TypeAdapter(Allotment)
LEASE_PREFIX = "cpu."


class CpuReport(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True, serialize_by_alias=True, frozen=True)

    problem: str = ""
    """Why new containers would not be held to the limit. Empty when they would."""
    quota_millicores: int | None = None
    """The slice's quota, read back from the kernel: YARN's cores, less what the strays are given."""
    containers: int = 0
    """In the slice."""
    strays: int = 0
    """YARN's containers that started outside the slice, and are throttled where they are."""
    lifted: frozenset[str] = frozenset()
    """UIDs of the pods that may use more than their spec says, because a resize would change their QoS class."""
    used_seconds: float = 0
    throttled_seconds: float = 0

    @property
    def state(self) -> object:
        """What is reported at once when it changes, unlike the counts."""
        return self.problem, self.lifted, self.quota_millicores
