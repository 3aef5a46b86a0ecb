"""The one error that the client raises."""

from __future__ import annotations

_BAD_INPUT = ("INVALID_ARGUMENT", "NOT_FOUND", "RESOURCE_EXHAUSTED")


class ArenaError(Exception):
    """`code` is the name of a gRPC status, such as "NOT_FOUND" or "PERMISSION_DENIED"."""

    def __init__(self, message: str, code: str = "INVALID_ARGUMENT") -> None:
        super().__init__(message)
        self.code = code

    @property
    def bad_input(self) -> bool:
        """Whether the request was wrong, rather than refused or failed."""
        return self.code in _BAD_INPUT
