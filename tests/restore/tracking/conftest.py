import pytest

from surefoot.core.options import Options
from surefoot.core.progress import no_progress
from surefoot.restore.pipeline import plan_trajectory
from surefoot.restore.tracking.track import track


@pytest.fixture(scope="session")
def trajectory(captured):
    return plan_trajectory(captured, no_progress)


@pytest.fixture(scope="session")
def tracked(trajectory):
    return track(trajectory, Options())
