from surefoot.core.runs import find_runs
from surefoot.core.scene.body import Body
from surefoot.restore.contacts.parts import FEET
from surefoot.training.data.contact_labels import label_contacts, label_flight


def test_labels_find_the_jump_and_the_planted_feet(performed):
    flight = label_flight(performed)
    ((take_off, landing),) = find_runs(flight)
    assert abs(take_off - 101) <= 1 and abs(landing - 114) <= 1
    body = Body(performed.skeleton)
    on_floor = body.heights(body.points(performed))[:, body.foot_points].min(2) < 0.003
    assert ((label_contacts(performed, flight)[:, FEET] > 0.5) == on_floor).mean() > 0.92
