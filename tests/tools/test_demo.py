from PIL import Image, ImageSequence

from tools.demo import join_frames


def test_the_preview_has_every_frame_in_order_and_lasts_as_long_as_the_clip(tmp_path):
    for index in range(30):
        Image.new("RGB", (8, 8), (8 * index, 0, 0)).save(tmp_path / f"{index:04}.png")
    (tmp_path / "fps.txt").write_text("30")
    join_frames(tmp_path, tmp_path / "preview.gif")
    with Image.open(tmp_path / "preview.gif") as gif:
        frames = [frame.convert("RGB") for frame in ImageSequence.Iterator(gif)]
    assert [frame.getpixel((0, 0))[0] for frame in frames] == list(range(0, 240, 8))
    assert sum(frame.info["duration"] for frame in frames) == 1000
