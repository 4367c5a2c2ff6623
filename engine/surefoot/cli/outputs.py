"""Where the command line's results go, so that none lands on an input or on another result."""

import os
from collections import Counter
from pathlib import Path

from ..core.errors import SurefootError
from ..core.formats import checked_clip_path


def plan_outputs(inputs: list[Path], out: str) -> list[Path]:
    """One path for each input. `out` is a folder if it is one already, ends in a slash, or has no suffix."""
    path = Path(out)
    if path.is_dir() or out.endswith(("/", os.sep)) or not path.suffix:
        outputs = [path / f"{name}.npz" for name in _distinct_names(inputs)]
    elif len(inputs) > 1:
        raise SurefootError(f"{len(inputs)} inputs cannot all be written to {out}. Give a folder.")
    else:
        outputs = [checked_clip_path(path)]
    for output in outputs:
        refuse_to_overwrite(output, inputs)
    return outputs


def refuse_to_overwrite(output: Path, inputs: list[Path]) -> None:
    target = output.resolve()
    if target.exists() and any(path.exists() and target.samefile(path) for path in inputs):
        raise SurefootError(f"Writing {output} would overwrite an input. Choose another place.")


def _distinct_names(inputs: list[Path]) -> list[str]:
    """Each input's stem. Those that share one also get their folder's name, and then a number."""
    # Compared without case, as Windows and macOS compare file names.
    stems = Counter(path.stem.casefold() for path in inputs)
    names: dict[str, str] = {}
    for path in inputs:
        wanted = path.stem if stems[path.stem.casefold()] == 1 else f"{path.absolute().parent.name}_{path.stem}"
        name, number = wanted, 1
        while name.casefold() in names:
            number += 1
            name = f"{wanted}_{number}"
        names[name.casefold()] = name
    return list(names.values())
