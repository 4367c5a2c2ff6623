import io

import numpy as np
import pytest

from surefoot.core.errors import SurefootError
from surefoot.core.formats.containers import archive
from surefoot.server import sizes


def zipped(**arrays):
    file = io.BytesIO()
    np.savez_compressed(file, **arrays)
    return np.frombuffer(file.getvalue(), np.uint8)


def zeros(count):
    return np.zeros(count, np.uint8)


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(archive, "MOST_UNPACKED_BYTES", 10**6)
    for name, most in (("PART_BYTES", 10**5), ("JSON_BYTES", {"report": 10**4}), ("ARRAYS", 50)):
        monkeypatch.setattr(sizes, f"MOST_{name}", most)


def test_nested_files_share_one_limit():
    person = zipped(poses=zeros(300_000), earlier=zipped(poses=zeros(100_000)))
    sizes.check_unpacked_size(io.BytesIO(zipped(person2=person, person3=person).tobytes()))
    with pytest.raises(SurefootError, match="unpacks to over"):
        sizes.check_unpacked_size(io.BytesIO(zipped(person2=person, person3=person, collider1=person).tobytes()))


@pytest.mark.parametrize(
    ("arrays", "told"),
    [
        ({"masks": zeros(2 * 10**6)}, "unpacks to over"),
        ({"person2": zeros(200_000)}, "'person2' unpacks"),
        ({"earlier": zipped(report=zeros(20_000))}, "'report' unpacks"),
        ({"person2": zipped(**{f"a{number}": zeros(1) for number in range(60)})}, "50 arrays"),
    ],
)
def test_a_part_that_is_too_large_is_named(arrays, told):
    with pytest.raises(SurefootError, match=told):
        sizes.check_unpacked_size(io.BytesIO(zipped(**arrays).tobytes()))
