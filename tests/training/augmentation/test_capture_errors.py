import numpy as np

from surefoot.core.scene.body import Body
from surefoot.training.augmentation.capture_errors import add_capture_errors
from surefoot.training.data.contact_labels import label_flight


def test_capture_errors_make_the_height_drift(performed):
    random, flight = np.random.default_rng(0), label_flight(performed)
    body = Body(performed.skeleton)
    lowest = [
        body.heights(body.points(add_capture_errors(performed, flight, random))).min(1)[~flight] for _ in range(9)
    ]
    assert np.median(np.ptp(lowest, axis=1)) > 0.1
