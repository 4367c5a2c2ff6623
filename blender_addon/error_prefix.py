"""Names the object that a refusal is about."""

from collections.abc import Iterator
from contextlib import contextmanager

from .core.errors import SurefootError


@contextmanager
def prefix_errors(name: str, among_others: bool = True) -> Iterator[None]:
    try:
        yield
    except SurefootError as error:
        if not among_others or str(error).startswith(f"{name} "):
            raise
        raise SurefootError(f"{name}: {error}") from None
