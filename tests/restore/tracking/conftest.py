import pytest

from surefoot.core.options import Options
from surefoot.core.progress import no_progress
from surefoot.restore.tracking.track import track
from surefoot.restore.trajectory import plan_trajectory


@pytest.fixture(scope="session")
def trajectory(captured):
    return plan_trajectory(captured, no_progress)


@pytest.fixture(scope="session")
def tracked(trajectory):
    return track(trajectory, Options())
