"""How a command fails."""


class Failure(Exception):
    """Its message is all that the user needs."""


class NotFound(Failure):
    """What the user named does not exist. Where scripts know `yarn`'s message, the next step goes in `advice`."""

    def __init__(self, message: str, advice: str = "") -> None:
        super().__init__(message)
        self.advice = advice
