"""Where the command line's results go, so that none lands on an input."""

import os
from pathlib import Path

from ..core.errors import SurefootError
from ..core.files import is_dir
from ..core.formats import check_output_path


def is_folder(out: str) -> bool:
    return is_dir(out) or out.endswith(("/", os.sep)) or not Path(out).suffix


def plain_name(path: Path) -> str:
    """A file's stem, or the name of a tracker's folder."""
    return path.resolve().name if is_dir(path) else path.stem


def plan_output(path: Path, out: str) -> Path:
    output = Path(out, f"{plain_name(path)}.npz") if is_folder(out) else check_output_path(out)
    refuse_to_overwrite(output, [path])
    return output


def plan_person_outputs(output: Path, count: int, inputs: list[Path]) -> list[Path]:
    """The first goes to `output`, and the others beside it."""
    places = [output, *(output.with_suffix(f".person{number}{output.suffix}") for number in range(2, count + 1))]
    for place in places:
        refuse_to_overwrite(place, inputs)
    return places


def refuse_to_overwrite(output: Path, inputs: list[Path]) -> None:
    ProtectedFiles(inputs).check(output)


class ProtectedFiles:
    """Files by their identity, so that no link, spelling or letter case hides one."""

    def __init__(self, inputs: list[Path]) -> None:
        self._identities = set(map(identify_file, inputs)) - {None}

    def __contains__(self, path: Path) -> bool:
        return identify_file(path) in self._identities

    def check(self, output: Path) -> None:
        if output in self:
            raise SurefootError(f"Writing {output} would overwrite an input. Choose another place.")


def identify_file(path: Path) -> tuple[int, int] | None:
    try:
        status = Path(os.path.realpath(path)).stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
