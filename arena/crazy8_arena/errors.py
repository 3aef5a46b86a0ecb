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
