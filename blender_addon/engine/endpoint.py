"""What a job needs of an engine, here or elsewhere."""

from typing import Protocol


class EngineEndpoint(Protocol):
    """
    patience_seconds: for its start, and for a connection that has fallen silent.
    retry_seconds: for how long a connection that failed is tried again.
    """

    token: str
    first_stage: str
    patience_seconds: float
    retry_seconds: float

    def port(self) -> int | None:
        """On this computer, or None until it takes connections."""

    def check(self) -> None:
        """Raises `SurefootError` if it is known to have ended."""

    def give_up(self, cause: str) -> str:
        """It does not answer. Returns what to tell the user."""
