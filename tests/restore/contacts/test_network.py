import numpy as np

from surefoot.core.motion.mirror import mirror_motion
from surefoot.restore.contacts.features import MIRRORED_PARTS
from surefoot.restore.contacts.network import run_network


def test_a_mirror_image_gets_the_mirrored_answer(captured):
    (contact, flight), (mirrored, mirrored_flight) = run_network(captured), run_network(mirror_motion(captured))
    assert abs(contact - mirrored).max() > 0.5
    np.testing.assert_allclose(mirrored[:, MIRRORED_PARTS], contact, atol=0.002)
    np.testing.assert_allclose(mirrored_flight, flight, atol=0.002)
