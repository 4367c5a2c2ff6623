"""Parses JSON from outside into typed values, with pydantic."""

from typing import Any

from pydantic import TypeAdapter, ValidationError

from .core.errors import SurefootError


def parse_json(kind: Any, content: bytes | str, advice: str) -> Any:
    """Return a value of the type `kind`, or raise an error that names the first wrong field and ends with `advice`."""
    try:
        return TypeAdapter(kind).validate_json(content, strict=True)
    except ValidationError as error:
        fault = error.errors()[0]
        field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in fault["loc"]).lstrip(".")
        raise SurefootError(" ".join(f"{field or 'The JSON'}: {fault['msg']}. {advice}".split())) from error
