"""Draws flat shapes, solids and text.

Sizes are in pixels at an interface scale of 1, and a flat shape's position is in the region's pixels.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import blf
import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

Colour = tuple[float, ...]

WHITE = (1.0, 1.0, 1.0, 1.0)
OUTLINE = (0.02, 0.02, 0.02, 0.8)
_ARROW = np.array([6, 5, 20, 18])
"""The tail's radius, the shaft's width, and the head's length and width."""
_FONT, _FONT_POINTS = 0, 12
_TURN = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])


def to_pixels(size: float) -> float:
    """Applies the interface scale to `size`."""
    return size * bpy.context.preferences.system.ui_scale


def draw_triangles(vertices: np.ndarray, indices: np.ndarray, colour: Colour) -> None:
    """`vertices` (V, 2 or 3), `indices` (F, 3)."""
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    positions: Any = np.zeros((len(vertices), 3), np.float32)
    positions[:, : vertices.shape[1]] = vertices
    corners: Any = np.ascontiguousarray(indices, np.int32)
    batch = batch_for_shader(shader, "TRIS", {"pos": positions}, indices=corners)
    gpu.state.blend_set("ALPHA")
    shader.bind()
    shader.uniform_float("color", colour)
    batch.draw(shader)
    gpu.state.blend_set("NONE")


def draw_polygon(corners: np.ndarray, colour: Colour) -> None:
    """The polygon must be convex."""
    second = np.arange(1, len(corners) - 1)
    draw_triangles(corners, np.column_stack([0 * second, second, second + 1]), colour)


def draw_box(left: float, bottom: float, right: float, top: float, colour: Colour) -> None:
    draw_polygon(np.array([[left, bottom], [right, bottom], [right, top], [left, top]]), colour)


def draw_disc(centre: np.ndarray, radius: float, colour: Colour) -> None:
    draw_polygon(centre + to_pixels(radius) * _CIRCLE, colour)


def draw_segments(starts: np.ndarray, ends: np.ndarray, width: float, colour: Colour) -> None:
    """Draws lines from `starts` to `ends` (N, 2) as thin quads, because graphics backends differ on wide lines."""
    along = ends - starts
    across = along[:, ::-1] * [-1, 1] * to_pixels(width / 2) / np.maximum(np.linalg.norm(along, axis=1), 1e-6)[:, None]
    corners = np.stack([starts - across, ends - across, ends + across, starts + across], axis=1).reshape(-1, 2)
    draw_triangles(corners, (4 * np.arange(len(starts))[:, None] + [0, 1, 2, 0, 2, 3]).reshape(-1, 3), colour)


def draw_dot(centre: np.ndarray, radius: float, colour: Colour) -> None:
    draw_disc(centre, radius + 1, OUTLINE)
    draw_disc(centre, radius, colour)


def draw_arrow(tail: np.ndarray, tip: np.ndarray, colour: Colour, size: float = 1.0) -> None:
    radius, shaft, head_length, head_width = size * _ARROW
    length = np.linalg.norm(tip - tail)
    for shade, grown in ((OUTLINE, 2), (colour, 0)):
        draw_disc(tail, radius + grown / 2, shade)
        if length < to_pixels(radius):
            continue
        along = (tip - tail) / length
        neck = tip - along * min(to_pixels(head_length), length)
        across, rim = along[::-1] * [-1, 1] * to_pixels(head_width / 2 + grown), along * to_pixels(grown)
        draw_segments(tail[None], neck[None], shaft + grown, shade)
        draw_polygon(np.array([neck - across - rim / 2, tip + rim, neck + across - rim / 2]), shade)


def measure_text(words: str) -> float:
    blf.size(_FONT, to_pixels(_FONT_POINTS))
    return blf.dimensions(_FONT, words)[0]


def draw_text(words: str, x: float, y: float, colour: Colour = WHITE) -> None:
    blf.size(_FONT, to_pixels(_FONT_POINTS))
    for shift, shade in ((1, OUTLINE), (0, colour)):
        blf.position(_FONT, round(x) + shift, round(y) - shift, 0)
        blf.color(_FONT, *shade)
        blf.draw(_FONT, words)


def triangulate(faces: Iterable[Sequence[int]]) -> np.ndarray:
    fans = [(face[0], face[corner - 1], face[corner]) for face in faces for corner in range(2, len(face))]
    return np.array(fans, np.int32)


def draw_solid(vertices: np.ndarray, triangles: np.ndarray, colour: Colour) -> None:
    """Draws a closed mesh in the scene, hidden by whatever stands in front of it."""
    gpu.state.depth_test_set("LESS")
    gpu.state.face_culling_set("BACK")
    draw_triangles(vertices, triangles, colour)
    gpu.state.face_culling_set("NONE")
    gpu.state.depth_test_set("NONE")
