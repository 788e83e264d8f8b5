"""Why the scheduler refuses something. The class's name is the reason that users see in conditions and Events."""


class Refusal(Exception):
    @property
    def reason(self) -> str:
        return type(self).__name__


class AccessDenied(Refusal):
    """An ACL does not admit the caller."""


class InvalidQueue(Refusal):
    """The queue is unknown, ambiguous, a parent or stopped."""


class InvalidNodeLabel(Refusal):
    """The label is unknown, or closed to the queue."""


class InvalidResourceRequest(Refusal):
    """A container is larger than the maximum allocation."""


class TooManyApplications(Refusal):
    """A limit on the number of applications is reached."""
