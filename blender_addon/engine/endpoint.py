"""What a job needs of an engine, whether that is a local process or a remote server."""

from typing import Protocol


class EngineEndpoint(Protocol):
    """An engine that listens on a port of this computer.

    first_stage: the progress text until the engine answers.
    patience_seconds: the timeout for its start, and for a silent connection.
    retry_seconds: for how long a failed connection is tried again.
    """

    token: str
    first_stage: str
    patience_seconds: float
    retry_seconds: float

    def port(self) -> int | None:
        """The local port, or None until the engine takes connections."""

    def check(self) -> None:
        """Raises `SurefootError` if the engine is known to have ended."""

    def give_up(self, cause: str) -> str:
        """Called when the engine does not answer. Returns the message for the user."""
