import pytest

import surefoot
from surefoot.core.errors import SurefootError
from surefoot.training.data.corpus import read_corpus, read_whole_corpus, split_by_quality, split_corpus


def test_the_index_chooses_the_clips_and_performers_are_held_out_whole(performed, tmp_path):
    for name in ("cmu_13_01", "cmu_139_01", "cmu_01_01", "unlisted"):
        surefoot.save(performed[:10], tmp_path / f"{name}.npz")
    (tmp_path / "INDEX.tsv").write_text("clip\tprops\ncmu_13_01\t0\ncmu_139_01\t0\ncmu_01_01\t1\n")
    assert [(clip.name, clip.held_out) for clip in read_corpus(tmp_path)] == [
        ("cmu_13_01", True),
        ("cmu_139_01", False),
    ]
    assert [len(motions) for motions in split_corpus(read_corpus(tmp_path, props=True))] == [2, 1]


def test_a_folder_without_an_index_holds_nothing_out(performed, tmp_path):
    surefoot.save(performed[:10], tmp_path / "takes" / "cmu_13_01.npz")
    (clip,) = read_corpus(tmp_path)
    assert len(clip.motion) == 10
    with pytest.raises(SurefootError, match="0 held out"):
        split_corpus([clip])


def test_an_index_without_its_columns_is_refused(tmp_path):
    (tmp_path / "INDEX.tsv").write_text("clip,props\nwalk,0\n")
    with pytest.raises(SurefootError, match="columns clip and props"):
        read_corpus(tmp_path)


def test_the_whole_corpus_is_split_by_quality(tmp_path, performed):
    folders = {
        tmp_path: {"cmu_01_01": "walk", "cmu_02_01": "walk"},
        tmp_path / "more": {
            "cmu_03_01": "run",
            "cmu_04_01": "run [Daz skeleton, 24 fps source]",
            "cmu_04_02": "run [Daz skeleton, 12 fps source]",
            "cmu_13_01": "run [Daz skeleton, 24 fps source]",
        },
    }
    for folder, clips in folders.items():
        folder.mkdir(exist_ok=True)
        (folder / "INDEX.tsv").write_text(
            "clip\tprops\tdescription" + "".join(f"\n{k}\t0\t{v}" for k, v in clips.items())
        )
        for name in clips:
            surefoot.save(performed[:5], folder / f"{name}.npz")
    assert [len(motions) for motions in split_by_quality(read_whole_corpus(tmp_path))] == [2, 1, 1]
