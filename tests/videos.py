"""Videos that the tests make: of frame numbers, or of a capsule figure."""

from dataclasses import replace
from fractions import Fraction

import av
import numpy as np
from PIL import Image, ImageDraw

from surefoot.core.scene.body import Body
from tests.clips import filmed

_TICK = Fraction(1, 600)


def write_video(path, pictures, fps=30, times=None, rotation=0):
    """`times` in seconds give a variable rate. `rotation` is a phone's tag, in degrees anticlockwise."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", fps, options={"crf": "12", "g": "12", "threads": "1"})
        codec = stream.codec_context
        codec.height, codec.width = pictures[0].shape[:2]
        if times is not None:
            codec.time_base = _TICK
        if rotation:
            stream.set_display_rotation(rotation)
        for number, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
            if times is not None:
                frame.pts, frame.time_base = round(times[number] / _TICK), _TICK
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def numbered(count, size=(48, 64)):
    """Each picture spells its number in 8 stripes across its upper half."""
    pictures = np.zeros((count, *size, 3), np.uint8)
    bits = np.arange(count)[:, None] >> (np.arange(size[1]) * 8 // size[1]) & 1
    pictures[:, : size[0] // 2] = 255 * bits[:, None, :, None]
    return pictures


def number_of(picture):
    height, width, _ = picture.shape
    return sum(int(picture[height // 4, (2 * bit + 1) * width // 16, 0] > 127) << bit for bit in range(8))


def with_camera(motion, video=None, size=(48, 64)):
    motion = filmed(motion, size)
    return replace(motion, footage=replace(motion.footage, keypoints=None, masks=None, video=video))


def figure(motion, size):
    """Pictures (T, H, W, 3) of the body before a mottled wall, and its true masks (T, H, W)."""
    body, footage = Body(motion.skeleton), motion.footage
    points = body.points(motion)
    all_radii = body.point_radii * footage.intrinsics[0, 0] / footage.in_camera(points)[..., 2]
    masks = []
    for pixels, radii in zip(footage.project(points), all_radii, strict=True):
        mask = Image.new("1", size[::-1])
        pen = ImageDraw.Draw(mask)
        for point, (pixel, radius) in enumerate(zip(pixels, radii, strict=True)):
            pen.ellipse([*(pixel - radius), *(pixel + radius)], 1)
            pen.line([*pixel, *pixels[point ^ 1]], 1, round(2 * radius))
        masks.append(np.array(mask))
    blotches = np.random.default_rng(0).integers(90, 160, (12, 12, 3), np.uint8)
    wall = np.array(Image.fromarray(blotches).resize(size[::-1], Image.Resampling.BICUBIC))
    return np.where(np.array(masks)[..., None], np.uint8([200, 60, 40]), wall), np.array(masks)
