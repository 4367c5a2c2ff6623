"""JSON from outside, checked against the dataclasses that it is to fill."""

from typing import Any

from pydantic import TypeAdapter, ValidationError

from .core.errors import SurefootError


def parse_json(kind: Any, content: bytes | str, advice: str) -> Any:
    try:
        return TypeAdapter(kind).validate_json(content, strict=True)
    except ValidationError as error:
        fault = error.errors()[0]
        place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in fault["loc"]).lstrip(".")
        raise SurefootError(" ".join(f"{place or 'The JSON'}: {fault['msg']}. {advice}".split())) from error
