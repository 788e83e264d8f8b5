"""How a command fails."""


class Failure(Exception):
    """Its message is all that the user needs."""


class NotFound(Failure):
    """What the user named does not exist."""
