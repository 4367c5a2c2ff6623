"""Closed shapes in the scene, hidden by whatever stands before them."""

from collections.abc import Iterable, Sequence

import gpu
import numpy as np

from . import drawing


def triangulate(faces: Iterable[Sequence[int]]) -> np.ndarray:
    fans = [(face[0], face[corner - 1], face[corner]) for face in faces for corner in range(2, len(face))]
    return np.array(fans, np.int32)


def draw_solid(vertices: np.ndarray, triangles: np.ndarray, colour: drawing.Colour) -> None:
    gpu.state.depth_test_set("LESS")
    gpu.state.face_culling_set("BACK")
    drawing.draw_triangles(vertices, triangles, colour)
    gpu.state.face_culling_set("NONE")
    gpu.state.depth_test_set("NONE")
