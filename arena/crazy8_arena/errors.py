"""The ways in which a request can fail. Each has one gRPC status and one exit code."""


class ArenaProblem(Exception):
    """The message is meant for the user, and names the cause."""


class BadInput(ArenaProblem):
    """The request is wrong, and nothing was stored."""


class NotFound(BadInput):
    pass


class OverLimit(BadInput):
    """A size, rate or quota was passed."""


class NotSignedIn(ArenaProblem):
    pass


class NotAllowed(ArenaProblem):
    pass


class ArenaFailure(ArenaProblem):
    """The host, a runner or a worker failed. No bot is charged for it."""


class Outage(ArenaFailure):
    """There is nowhere to play just now. The same work may succeed once there are workers again."""


class Newer(BadInput):
    """Data in a version that only a later release knows."""

    def __init__(self, what: str, version: object) -> None:
        super().__init__(f"this release does not know {what} {version!s:.40}; upgrade crazy8-arena")
