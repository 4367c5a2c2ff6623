"""A valid file for each of the project's readers, and one trial of reading it damaged."""

import json
import pickle
import warnings
from dataclasses import asdict
from functools import partial
from random import Random

import numpy as np
from scipy.sparse import csc_matrix

from surefoot.batch.inputs import InputPerson
from surefoot.batch.restoring import _make_person_options
from surefoot.core.errors import SurefootError
from surefoot.core.formats import read_captures, save
from surefoot.core.motion.metrics import measure
from surefoot.core.motion.skeleton import PARENTS, Skeleton
from surefoot.core.option_checks import check_options
from surefoot.core.options import Options
from surefoot.core.scene.contacts import Contact
from surefoot.core.scene.scene_file import list_named_files, read_scene
from tests import positions, trackers
from tests.clips import filmed, flat_arrays, write_npz
from tests.made_up_model import model_arrays
from tests.mutations import mutated

SCENE = {
    "version": 1,
    "seed": 7,
    "floor_height": 0,
    "characters": [
        {"name": "Ada", "position": [0, 0], "heading_degrees": 0, "target": [1, 1], "free": False, "strength": 1},
        {"name": "Ben", "clip": "clip.npz", "fps": 30, "mass": 90, "joint_stiffness": {"left_knee": 1}},
    ],
    "pushes": [{"frame": 3, "joint": "spine3", "force": [300, 0, 0], "seconds": 0.2, "character": "Ben"}],
    "projectiles": [
        {"frame": 1, "position": [0, 3, 1.5], "aim": "head", "mass": 3, "flight_seconds": 0.5},
        {"frame": 1, "position": [0, 3, 1.5], "velocity": [0, 1, 0], "radius": 0.2, "bounce": 0.1},
    ],
    "colliders": [
        {"name": "Kerb", "box": [1, 2, 1], "ease": True, "keys": [{"frame": 4}, {"frame": 6, "position": [0, 0, 9]}]},
        {"vertices": [[0, 0, 0], [1, 0, 0], [1, 0, 2]], "faces": [[0, 1, 2]], "rotation_degrees": [0, 0, 9]},
        {"mesh": "ramp.obj", "up": "z", "friction": 1},
    ],
}


def read_and_measure(path, **choices):
    for capture in read_captures(path, **choices):
        measure(capture.motion)


def sound_files(folder, motion):
    """Write the files, and return for each a function that reads it, directly or as another file's sidecar."""
    import torch

    motion = motion[:12]
    people = [(motion, np.arange(12)), (motion, np.r_[0:5, 7:12])]
    for name in ("clip.npz", "body.smpl", "walk.bvh"):
        save(filmed(motion, (8, 8)), folder / name)
    write_npz(folder / "flat.npz", **flat_arrays(motion), fps=30, frame_ids=np.arange(12), betas=np.ones(10))
    write_npz(folder / "amass.npz", poses=np.zeros((12, 156)), trans=motion.root, gender="male")
    (folder / "two.mcs").write_text(json.dumps(trackers.scene_of([(0, motion), (3, motion)], [(0, 1, 5)] * 15)))
    tensors = {key: torch.tensor(array) for key, array in flat_arrays(motion).items()}
    result = {"smpl_params_global": tensors, "smpl_params_incam": tensors, "K_fullimg": torch.tensor(trackers.LENS)}
    torch.save(result, folder / "hmr4d_results.pt")
    for write in (trackers.write_wham, trackers.write_tram, trackers.write_4d_humans):
        write(folder, people)
    np.save(folder / "joints.npy", positions.place_points(motion, positions.HUMAN36M, "Z"))
    np.save(folder / "features.npy", positions.make_humanml_features(motion))
    positions.write_mdm(folder / "results.npy", [motion])
    positions.write_kimodo(folder / "kimodo.npz", motion)
    positions.write_aist(folder / "aist.pkl", motion[np.arange(24) // 2])
    markers = positions.POSE2SIM
    (folder / "walk.trc").write_text(positions.make_trc(positions.place_points(motion, markers), markers))
    readers = {path: partial(read_and_measure, path) for path in sorted(folder.glob("*.*"))}
    readers[folder / "tracking_results.pth"] = readers[folder / "wham_output.pkl"]
    readers[folder / "hps" / "hps_track_1.npy"] = readers[folder / "camera.npy"]

    model = model_arrays(Skeleton.mean().joints, PARENTS) | {"posedirs": np.zeros(1)}
    write_npz(folder / "SMPLX.npz", **model)
    (folder / "SMPLX.pkl").write_bytes(pickle.dumps(model | {"J_regressor": csc_matrix(model["J_regressor"])}, 2))
    for path in folder.glob("SMPLX.*"):
        readers[path] = partial(read_and_measure, folder / "flat.npz", body_model=path)

    scene, contacts = folder / "scene.json", folder / "contacts.json"
    scene.write_text(json.dumps(SCENE))
    (folder / "ramp.obj").write_text("v 0 0 0\nv 1 0 0\nv 1 1 1\nv 0 1 1\nf 1/1 2/1 3/1 -1/1\n")
    readers[scene] = readers[folder / "ramp.obj"] = lambda: (read_scene(scene, motion), list_named_files(scene))
    contacts.write_text(json.dumps({"contact_spans": [asdict(Contact("left_foot", 0, 5))]}))
    readers[contacts] = lambda: check_options(
        Options(**_make_person_options([InputPerson("", motion)], contacts)[0]), motion
    )
    return readers


def is_refused(path, read, seed):
    """Raises unless the damaged file is read with no warning, or refused in one short line."""
    sound = path.read_bytes()
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        warnings.simplefilter("error", np.exceptions.ComplexWarning)
        path.write_bytes(mutated(path, Random(seed)))
        try:
            read()
            return False
        except SurefootError as error:
            assert "\n" not in str(error) and len(str(error)) < 1000, str(error)[:1000]
            assert not isinstance(_first_cause(error), MemoryError | RuntimeWarning), repr(_first_cause(error))
            return True
        finally:
            path.write_bytes(sound)


def _first_cause(error):
    return _first_cause(error.__cause__) if error.__cause__ else error
