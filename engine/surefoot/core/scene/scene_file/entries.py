"""The objects of a JSON file, read so that every refusal names its field."""

import json
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from ... import checks
from ...errors import SurefootError
from ...formats.containers.text_files import check_json_size, read_limited

MOST_BYTES, FEWER_FACES = 2**25, "Use meshes with fewer faces."
"""The limit on a scene file, and on all its meshes together; and the advice for one that is over it."""

Value = TypeVar("Value")


class JsonObject:
    """One object of the file. A field that is null counts as left out.

    `files` is shared by the whole document. It lists the scene file, and then each file that has been read for it.
    """

    def __init__(self, fields: dict[str, Any], files: list[Path]) -> None:
        self._fields = {name: value for name, value in fields.items() if value is not None}
        self.files = files

    def __contains__(self, name: str) -> bool:
        return name in self._fields

    def get(self, name: str, default: Any = None) -> Any:
        return self._fields.get(name, default)

    def get_given(self, *names: str) -> dict[str, Any]:
        return {name: self._fields[name] for name in names if name in self}

    def allow(self, *names: str) -> None:
        """Refuses any other field, so that a misspelt one does not pass as left out."""
        for name in self._fields:
            if name not in names:
                raise SurefootError(f"{checks.abbreviate(name)} is no field here. {checks.suggest_name(name, names)}")

    def require(self, *names: str) -> None:
        for name in names:
            if name not in self:
                raise SurefootError(f"{name} is missing. Add it.")

    def require_one_of(self, *names: str) -> str:
        given = list(self.get_given(*names))
        if len(given) != 1:
            problem = f"{' and '.join(given)} exclude each other" if given else f"{' or '.join(names)} is missing"
            raise SurefootError(f"{problem}. Give one.")
        return given[0]

    def read_each(self, name: str, most: int, read: Callable[["JsonObject"], Value]) -> list[Value]:
        """Calls `read` on each object of a list. Its error messages must start with a field's name."""
        items = self.get(name, [])
        if not isinstance(items, list):
            raise SurefootError(f"{name} is {checks.abbreviate(items)}. Give a list, in square brackets.")
        if len(items) > most:
            raise SurefootError(f"{name} has {len(items)} entries. Use at most {most}.")
        values = []
        for index, item in enumerate(items):
            if not isinstance(item, dict):
                raise SurefootError(f"{name}[{index}] is {checks.abbreviate(item)}. Give an object, in curly brackets.")
            try:
                values.append(read(JsonObject(item, self.files)))
            except SurefootError as error:
                raise SurefootError(f"{name}[{index}].{error}") from error
        return values

    def read_file(self, name: str, read: Callable[[Path], Value]) -> Value:
        """Calls `read` on the path in a field, which is relative to the scene file's folder."""
        text = checks.require_text(name, self.get(name))
        if not text.isprintable():
            raise SurefootError(f"{name} is {checks.abbreviate(text)}. Write the path with forward slashes.")
        self.files.append(self.files[0].parent / text)
        try:
            if self.files[-1].exists() and not self.files[-1].is_file():  # a pipe would be waited on for ever
                raise SurefootError(f"{checks.abbreviate(text)} is no file. Check its path.")
            return read(self.files[-1])
        except OSError as error:
            raise SurefootError(
                f"{name}: Cannot read {checks.abbreviate(text)} ({error.strerror}). Check its path."
            ) from error
        except SurefootError as error:
            raise SurefootError(f"{name}: {error}") from error


def _refuse_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        ((name, _),) = Counter(name for name, _ in pairs).most_common(1)
        raise SurefootError(f"{checks.abbreviate(name)} is given twice in one object. Keep one.")
    return fields


def read_document(path: Path) -> JsonObject:
    try:
        content = check_json_size(read_limited(path, MOST_BYTES, FEWER_FACES), FEWER_FACES)
        fields = json.loads(content, object_pairs_hook=_refuse_repeats)
    except json.JSONDecodeError as error:
        raise SurefootError(
            f"It is not valid JSON at line {error.lineno}, column {error.colno} ({error.msg}). Mend it there."
        ) from error
    except (ValueError, RecursionError) as error:
        raise SurefootError("It cannot be read as JSON. Save the scene as JSON text, in UTF-8.") from error
    if not isinstance(fields, dict):
        raise SurefootError(f"It holds {checks.abbreviate(fields)}. A scene is one object, in curly brackets.")
    return JsonObject(fields, [path])
