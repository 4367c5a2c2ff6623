from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fuzzing import is_refused, sound_files


def test_every_reader_reads_or_refuses_a_damaged_file(performed, tmp_path):
    readers, outcomes = sound_files(tmp_path, performed), set()
    for read in readers.values():
        read()

    @settings(max_examples=15)
    @given(seed=st.integers(0, 2**32))
    def damage_each(seed):
        outcomes.update(is_refused(path, read, seed) for path, read in readers.items())

    damage_each()
    assert outcomes == {True, False}
