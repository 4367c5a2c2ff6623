"""TRC: a table of named markers, as Pose2Sim, OpenCap, OpenSim and the systems of gait laboratories write it."""

import csv
import io
import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from ...errors import SurefootError
from ...motion.limits import check_frame_count, check_frames_in_all, check_people
from ..body_model import BodyModel
from ..captures import Ambiguity, RawCapture
from ..containers.archive import refuse_damage
from ..containers.fields import is_bounded
from ..containers.text_files import decode
from ..file_format import CaptureFile, Format
from ..inference.unit import UNITS, describe_unit
from .landmarks import find_landmarks
from .reading import list_unmarked_parts, read_positions
from .tracks import find_seen

_HEADER = re.compile(r'DataRate"? *([\t,; ])', re.IGNORECASE)
_MOST_MARKERS, _MOST_LANDMARKS, _MOST_NUMBERS = 2000, 150, 2**26
_GAPS = ("", "na", "n/a", "#n/a", "-", "null", "none", "-nan(ind)")
_RATE_TOLERANCE = 0.1
"""The share by which the times may disagree with the header's rate, since they are often rounded."""


@dataclass(frozen=True)
class MarkerTable:
    """`rows` is (T, 2 + 3 M): the frame, the time and each marker's position, with NaN for gaps."""

    header: dict[str, str]
    names: list[str]
    rows: np.ndarray


def recognises(file: CaptureFile) -> bool:
    return file.container == "plain" and bool(re.search("PathFileType|DataRate", decode(file.head), re.IGNORECASE))


def read(file: CaptureFile, model: BodyModel | None) -> list[RawCapture]:
    """Read each subject that has a body, and skip props. The markers give a skeleton, so `model` is not used."""
    with refuse_damage("a TRC file"):
        table = _parse(decode(file.read_bytes()))
    fps, notes = _find_rate(table)
    stated = _parse_number(table.header.get("numframes", ""), default=len(table.rows))
    if stated != len(table.rows):
        notes.append(f"It says that it has {stated:g} frames, but holds {len(table.rows)}.")
    positions = _place_rows(table.rows, fps)
    subjects = defaultdict(list)
    for column, name in enumerate(table.names):
        subjects[name.rpartition(":")[0]].append(column)
    check_people(len(subjects))
    check_frames_in_all([len(positions)] * len(subjects))
    people, errors = [], []
    for columns in sorted(subjects.values(), key=len, reverse=True):
        names = [table.names[column].rpartition(":")[2] for column in columns]
        try:
            people.append(_read_person(names, positions[:, columns], fps, table.header.get("units", "")))
        except SurefootError as error:
            errors.append(error)
    if not people:
        raise errors[0]
    notes += [f"{len(errors)} of its subjects were left out. {errors[0]}"] if errors else []
    return [raw.with_notes(*notes) for raw in people]


def _read_person(names: list[str], positions: np.ndarray, fps: float | None, unit: str) -> RawCapture:
    landmarks = find_landmarks(names)
    known = [landmark for landmark in landmarks if landmark]
    if unmarked := list_unmarked_parts(known):
        raise SurefootError(
            f"{len(known)} of its {len(names)} markers are known, and none is on the {', '.join(unmarked)}. "
            "Export the whole body, with names such as LHip, LKnee, LAnkle and LShoulder, or LASI, LKNE, LANK and LSHO."
        )
    if len(known) > _MOST_LANDMARKS:
        raise SurefootError(f"It has over {_MOST_LANDMARKS} markers on one body. Name each person's as NAME:MARKER.")
    # A laboratory records before the person enters its cameras' view, and after they leave.
    counts = find_seen(positions)[:, [bool(each) for each in landmarks]].sum(1)
    present = np.flatnonzero(counts >= counts.max() / 2)
    start, stop = int(present[0]), int(present[-1]) + 1
    metres = UNITS.get(unit.lower())
    ambiguities = Ambiguity.UP | Ambiguity.TRAVEL | (Ambiguity.NONE if metres else Ambiguity.UNIT)
    raw = read_positions(positions[start:stop], landmarks, fps, "Y", ambiguities, metres)
    if metres and raw.metres_per_unit != metres:
        note = f"No person fits its unit, {unit}, so {describe_unit(raw.metres_per_unit or 1)} is used."
        raw = raw.with_notes(f"{note} If that is wrong, set Unit to {unit.lower()} (--unit {unit.lower()}).")
    if stop - start < len(positions):
        raw = raw.with_notes(f"Only frames {start}-{stop - 1} (counting from 0) show the body, and were read.")
    return replace(raw, first_frame=start)


def _find_rate(table: MarkerTable) -> tuple[float | None, list[str]]:
    """The header's rate, unless the times disagree: programs that resample a file often leave its header as it was."""
    stated = _parse_number(table.header.get("datarate", ""), default=0)
    frames, times = table.rows[is_bounded(table.rows[:, :2]).all(1), :2].T
    if len(times) > 1 and times[-1] - times[0] > 1e-6 and (np.diff(times) >= 0).all():
        timed = (len(times) - 1) / (times[-1] - times[0])
        numbered = (frames[-1] - frames[0]) / (times[-1] - times[0])
        if not any(abs(rate - stated) < _RATE_TOLERANCE * rate for rate in (timed, numbered)) and timed > 2:
            note = f"Its times show {timed:.4g} fps, which is used and not its DataRate. "
            note += f"If that is wrong, set Frame Rate to {stated:g} (--fps {stated:g})."
            return float(f"{timed:.4g}"), [note] if stated else []
    return (round(stated, 6) if stated > 0 else None), []


def _place_rows(rows: np.ndarray, fps: float | None) -> np.ndarray:
    """(T, M, 3), with NaN in the frames that both the numbers and the times skip."""
    positions = rows[:, 2:].reshape(len(rows), -1, 3)
    if not fps or not is_bounded(rows[:, :2]).all():
        return positions
    frames, seconds = (rows[:, :2] - rows[0, :2]).T
    if (frames % 1).any() or (np.diff(frames) <= 0).any() or (abs(seconds * fps - frames) > 1 + frames / 100).any():
        return positions
    check_frame_count(int(frames[-1]) + 1)
    _check_number_count((frames[-1] + 1) * rows.shape[1])
    placed = np.full((int(frames[-1]) + 1, *positions.shape[1:]), np.nan)
    placed[frames.astype(int)] = positions
    return placed


def _parse(text: str) -> MarkerTable:
    """The cells are split as the header's are: by tabs, or by what a spreadsheet or a script put in their place."""
    if not (match := _HEADER.search(text)):
        raise SurefootError("It has no header line that starts with DataRate. Export it again.")
    lines = ((number, cells) for number, cells in _split_cells(text, match[1]) if any(cells))
    keys = next(cells for _, cells in lines if "datarate" in map(str.lower, cells))
    values, labels = (cells for _, cells in islice(lines, 2))
    header = dict(zip((key.lower() for key in keys if key), filter(None, values), strict=False))
    names = [label for label in labels if label][2:]
    if not labels[0].lower().startswith("frame") or not 0 < len(names) <= _MOST_MARKERS:
        raise SurefootError(
            f"Its header is not followed by Frame#, Time and 1 to {_MOST_MARKERS} markers. Export it again."
        )
    width, numbers = 2 + 3 * len(names), array("d")
    for number, cells in lines:
        if not numbers and re.fullmatch(r"x\d*", next(filter(None, cells)), re.IGNORECASE):
            continue
        if match[1] == " " or len(cells) == 1:
            cells = " ".join(cells).split()
            if len(cells) != width:
                raise SurefootError(f"Line {number} has {len(cells)} numbers, not {width}. Write NaN for each gap.")
        elif any(cells[width:]):
            raise SurefootError(f"Line {number} has more numbers than its {len(names)} markers need. Name each one.")
        numbers.extend(_parse_row(cells[:width], number) + [np.nan] * (width - len(cells)))
        _check_number_count(len(numbers))
    check_frame_count(len(numbers) // width)
    return MarkerTable(header, names, np.array(numbers).reshape(-1, width))


def _split_cells(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter)
    return ((reader.line_num, [cell.strip() for cell in cells]) for cells in reader)


def _parse_row(cells: list[str], line: int) -> list[float]:
    values = []
    for cell in cells:
        try:
            values.append(np.nan if cell.lower() in _GAPS else float(cell.replace(",", ".")))
        except ValueError as error:
            raise SurefootError(f"Line {line} holds {cell[:20]!r}, which is not a number. Mend it.") from error
    return values


def _parse_number(cell: str, default: float) -> float:
    return float(cell.replace(",", ".")) if re.fullmatch(r"\d{1,9}([.,]\d*)?([eE][+-]?0?\d)?", cell) else default


def _check_number_count(count: float) -> None:
    if count > _MOST_NUMBERS:
        raise SurefootError(f"It has over {_MOST_NUMBERS} numbers. Cut the clip into parts.")


FORMAT = Format("TRC markers", ".trc", recognises, read)
