"""Files that would take gigabytes or hours to read are refused, in a process with capped memory and CPU time."""

import gzip
import io
import json
import os
import pickle
import struct
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from surefoot.core.formats import bvh
from surefoot.core.formats.containers.archive import arrays_to_npz
from tests.clips import held_pose
from tests.trackers import scene_of

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")

READ_EACH = """
import json, pathlib, resource, sys
from surefoot import SurefootError, read_captures
from surefoot.core.scene.scene_file import read_scene

clip = read_captures("sound.bvh")[0].motion
cap = int(pathlib.Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + 2**28
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
messages = {}
for name in sys.argv[1:]:
    try:
        messages[name] = repr(read_scene(name, clip) if name.endswith(".json") else read_captures(name))[:80]
    except SurefootError as error:
        messages[name] = str(error)
        while error := error.__cause__:
            messages[name] = "out of memory" if isinstance(error, MemoryError) else messages[name]
print(json.dumps(messages))
"""
WALK = bvh.to_bytes(held_pose(12))
HIERARCHY = WALK.partition(b"MOTION")[0]
LONG = np.zeros((200_000, 72), np.int8)


def zipped(members, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as file:
        for name, content in members.items():
            file.writestr(name, content)
    return buffer.getvalue()


def make_header_only_npz(shape, size=None):
    """An npz whose poses are only a header. Its directory may say that they unpack to `size`."""
    np.lib.format.write_array_header_1_0(
        header := io.BytesIO(), {"descr": "<f8", "fortran_order": False, "shape": shape}
    )
    content = bytearray(zipped({"poses.npy": header.getvalue()}, zipfile.ZIP_DEFLATED))
    if size:
        struct.pack_into("<I", content, content.rindex(b"PK\x01\x02") + 24, size)
    return content


def repeated(times, **fields):
    return pickle.dumps(dict.fromkeys(range(times), fields))


def crowded_mcs():
    scene = scene_of([(0, held_pose(2000))], [])
    scene["scenes"][0]["extensions"]["MC_scene_description"]["smpl_bodies"] *= 300
    return json.dumps(scene).encode()


def scene(**fields):
    return json.dumps({"version": 1, **fields}).encode()


CASES = {
    "frames.npz": (lambda: make_header_only_npz((10**7, 66)), "10000000 frames"),
    "unpacked.npz": (lambda: make_header_only_npz((1000, 66), 2**31), "over 1024 MB"),
    "members.npz": (lambda: zipped({f"{number:0999}": b"" for number in range(2100)}), "thousands of files"),
    "bzip2.npz": (lambda: zipped({"poses.npy": b""}, zipfile.ZIP_BZIP2), "compressed in a way"),
    "numbering.npz": (
        lambda: arrays_to_npz({"poses": LONG[:2], "trans": LONG[:2, :3], "frame_ids": [0, 10**9]}),
        "0 to 216000",
    ),
    "sparse.pkl": (lambda: b"\x80\x04", "over 8192 MB"),
    "sparse.bvh": (lambda: HIERARCHY, "over 512 MB"),
    "sparse.json": (lambda: b"{", "over 32 MB"),
    "people.pkl": (lambda: repeated(501, pose_world=LONG[:9]), "501 people"),
    "shared.pkl": (lambda: repeated(500, pose_world=LONG), "frames in all"),
    "gaps.pkl": (lambda: repeated(500, pose_world=LONG[:2], frame_ids=np.array([0, 215_999])), "frames in all"),
    "sightings.pkl": (lambda: repeated(9999, tid=[0] * 9999), "frames in all"),
    "bytes.pkl": (lambda: gzip.compress(b"\x80\x04\x8e" + struct.pack("<Q", 2**31) + bytes(999)), "over 1024 MB"),
    "objects.pkl": (lambda: gzip.compress(b"\x80\x04" + b"]" * 10**7), "more objects"),
    "doubled_key.pkl": (lambda: b"\x80\x04})" + b"2\x86" * 80 + b"Ns.", "damaged"),
    "deep_key.pkl": (lambda: b"\x80\x04})" + b"\x85" * 300_000 + b"Ns.", "damaged"),
    "shared.mcs": (crowded_mcs, "frames in all"),
    "values.mcs": (lambda: b'{"a":[' + b"[]," * 3_000_000, "5000000 values"),
    "frames.bvh": (lambda: HIERARCHY + b"MOTION Frames: 300000 Frame Time: 0.01" + b"\n0" * 300_000, "over 216000"),
    "joints.bvh": (lambda: b"HIERARCHY" + b" ROOT a { }" * 1001 + WALK[len(HIERARCHY) - 1 :], "1000 joints"),
    "spaces.bvh": (lambda: HIERARCHY + b"MOTION Frames" + b" " * 10**6, "no MOTION"),
    "faces.json": (lambda: scene(colliders=[{"vertices": [[0, 0, 0]], "faces": [[0] * 100_003]}]), "100,000"),
    "colliders.json": (lambda: scene(colliders=[{"box": [1, 1, 1]}] * 201), "at most 200"),
    "device.json": (lambda: scene(characters=[{"clip": "pipe"}]), "no file"),
    "pipe": (None, "Not a file"),
}


@pytest.fixture(scope="module")
def messages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    (folder / "sound.bvh").write_bytes(WALK)
    for name, (content, _) in CASES.items():
        if content is None:
            os.mkfifo(folder / name)
            continue
        (folder / name).write_bytes(content())
        if name.startswith("sparse"):
            os.truncate(folder / name, 2**33 + 1 if name.endswith(".pkl") else 2**30)
    command = [sys.executable, "-c", READ_EACH, *CASES]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)
    for path in folder.glob("sparse.*"):
        path.unlink()
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


@pytest.mark.parametrize("name", CASES)
def test_the_limit_is_named(messages, name):
    assert CASES[name][1] in messages[name]
