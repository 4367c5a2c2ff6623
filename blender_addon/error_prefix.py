"""Adds an object's name to the errors that are about it."""

from collections.abc import Iterator
from contextlib import contextmanager

from .core.errors import SurefootError


@contextmanager
def prefix_errors(name: str, among_others: bool = True) -> Iterator[None]:
    """Re-raises a `SurefootError` as "`name`: message". Without `among_others` the name is obvious, and left out."""
    try:
        yield
    except SurefootError as error:
        if not among_others or str(error).startswith(f"{name} "):
            raise
        raise SurefootError(f"{name}: {error}") from None
