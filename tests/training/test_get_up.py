from surefoot.core.drop.planning.get_up import propose_get_ups
from surefoot.core.drop.planning.get_up_model import KNEEL, generate_poses
from surefoot.core.motion.skeleton import JOINT
from surefoot.core.nn import load_weights


def test_the_recipe_trains_a_model_that_drop_plans_a_get_up_with(run_recipe, corpus, use_model, performed, tmp_path):
    out, skeleton = tmp_path / "get_up.npz", performed.skeleton
    lying = generate_poses(load_weights("get_up"), KNEEL, skeleton, 0, KNEEL.times[:2]).in_world()[0][0]
    _, shipped = next(propose_get_ups(lying, skeleton))
    run_recipe("get_up", corpus, out, steps=4, styles=3)
    use_model(out)
    _, planned = next(propose_get_ups(lying, skeleton))
    head = planned.in_world()[0][:, JOINT["head"], 2]
    assert head[0] < 0.3 and head[-1] > 1.4
    assert (planned.rotations[-1] != shipped.rotations[-1]).any()
