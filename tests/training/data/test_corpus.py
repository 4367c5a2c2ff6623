import pytest

import surefoot
from surefoot.core.errors import SurefootError
from surefoot.training.data.corpus import read_corpus, split_corpus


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
