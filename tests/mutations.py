"""Random damage to a file's bytes, or to its parsed values so that it gets past checksums and parsers."""

import io
import json
import pickle
import re
import zipfile

import numpy as np

from surefoot.core.formats.containers.pickle_files import read_pickle

NUMBERS = [0, 1, -1, 2, 255, 0.5, 1e-320, 1e-9, 9e8, 1e30, 1e308, 2**31, 2**63, 10**400, float("nan"), float("inf")]
VALUES = [*NUMBERS, None, True, "", "x", "\0", "\ud800", "a\nb", "." * 300, ".", [], [[]], [0, 0, 0], {}, {"a": 1}]
TYPES = ["?", "i1", "u8", ">f8", "f2", "c8", "S4", "U2", "M8[s]", "V8", "g", [("a", "f4")]]


def mutated(path, random):
    content = path.read_bytes()
    if random.random() < 0.2:
        return _in_bytes(content, random)
    if content.startswith(b"PK"):
        return _in_zip(content, random)
    if content.startswith(b"{"):
        return json.dumps(_in_value(json.loads(content), random)).encode()
    if path.suffix in (".bvh", ".obj", ".trc"):
        return _in_words(content, random)
    if random.random() < 0.3 or path.name.startswith("SMPL"):
        return _in_bytes(content, random)
    if (value := read_pickle(path)) is None:
        np.save(buffer := io.BytesIO(), _in_array(np.load(path), random))
        return buffer.getvalue()
    return pickle.dumps(_in_value(value, random), random.choice([2, 4, 5]))


def _in_bytes(content, random):
    content = bytearray(content)
    for _ in range(random.choice([1, 1, 2, 8])):
        reach = random.choice([200, 2000, len(content)])  # headers are at the ends
        start = random.choice([1, -1]) * random.randrange(reach + 1) % (len(content) + 1)
        size, other = random.choice([1, 1, 1, 2, 4, 8, 64]), random.randrange(len(content) + 1)
        new = [random.randbytes(size), b"\xff" * size, bytes(size), b"", content[other : other + size]]
        content[start : start + random.choice([size, size, size, 0])] = random.choice(new)
    return bytes(content)


def _in_words(content, random):
    words = re.split(rb"(\s+)", content)
    for _ in range(random.choice([1, 1, 3])):
        place = random.randrange(min(len(words), random.choice([1500, len(words)])))
        new = [str(random.choice(NUMBERS)).encode(), random.choice(words), b"", words[place] * 2]
        words[place] = random.choice(new)
    return b"".join(words)


def _in_zip(content, random):
    with zipfile.ZipFile(io.BytesIO(content)) as file:
        members = {name: file.read(name) for name in file.namelist()}
    pickles = [name for name in members if name.endswith(".pkl")]
    name = random.choice([*members, *pickles * len(members)])
    if name.endswith(".npy") and random.random() < 0.8:
        np.save(buffer := io.BytesIO(), _in_array(np.load(io.BytesIO(members[name])), random))
        members[name] = buffer.getvalue()
    elif random.random() < 0.2:
        del members[name]
    else:
        members[name] = _in_bytes(members[name], random)
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as file:
        for name, member in members.items():
            file.writestr(name, member)
    return buffer.getvalue()


def _in_array(array, random):
    def with_number(everywhere):
        changed = array.astype(float).ravel()
        changed[slice(None) if everywhere else random.randrange(array.size)] = random.choice(NUMBERS)
        return changed.reshape(array.shape)

    changes = [
        lambda: with_number(False),
        lambda: with_number(True),
        lambda: array * random.choice(NUMBERS[:11]),
        lambda: array.astype(random.choice(TYPES)),
        lambda: array[: random.randrange(4)],
        lambda: array[..., : random.randrange(4)],
        lambda: random.choice([array.T, array.ravel(), array[None], array[..., None], array[::-1], array[0]]),
    ]
    with np.errstate(all="ignore"):
        try:
            return np.asarray(random.choice(changes)())
        except (ValueError, TypeError, IndexError, OverflowError, Warning):
            return np.array(random.choice(NUMBERS[:13]))


def _in_value(value, random):
    if isinstance(value, np.ndarray) and random.random() < 0.9:
        return _in_array(value, random)
    if isinstance(value, dict | list) and value and random.random() < 0.93:
        value, key = value.copy(), random.choice(list(value) if isinstance(value, dict) else range(len(value)))
        if random.random() < 0.05:
            del value[key]
        else:
            value[key] = _in_value(value[key], random)
        return value
    return random.choice([*VALUES, [value], [value, value]])
