import numpy as np
import pytest
import torch
from scipy.special import expit

from surefoot.core.nn import load_weights, run_dense, run_dilated_block, run_mlp, sigmoid

WIDTH = 4
KINDS = pytest.mark.parametrize("convert", [np.asarray, torch.tensor], ids=["numpy", "torch"])


def random_layers(*names):
    random = np.random.default_rng(0)
    shapes = {"matrix": (WIDTH, WIDTH), "bias": WIDTH}
    return {f"{name}.{kind}": random.normal(size=shape) for name in names for kind, shape in shapes.items()}


def test_a_dense_layer_need_not_have_a_bias():
    weights = {"a.matrix": np.array([[1.0], [2.0]]), "b.matrix": np.array([[1.0], [2.0]]), "b.bias": np.array([10.0])}
    assert [run_dense(weights, name, np.array([3.0, 4.0])).item() for name in "ab"] == [11, 21]


@KINDS
def test_an_mlp_rectifies_between_its_layers_only(convert):
    weights, values = random_layers("net0", "net1", "other2"), np.random.default_rng(1).normal(size=(9, WIDTH))
    hidden = np.maximum(values @ weights["net0.matrix"] + weights["net0.bias"], 0)
    found = run_mlp({name: convert(array) for name, array in weights.items()}, "net", convert(values))
    np.testing.assert_allclose(found, hidden @ weights["net1.matrix"] + weights["net1.bias"], atol=1e-12)


def test_an_mlp_that_the_weights_lack_is_an_error():
    with pytest.raises(KeyError, match="actor0"):
        run_mlp(random_layers("net0"), "actor", np.zeros(WIDTH))


@KINDS
@pytest.mark.parametrize(
    ("frames", "dilation", "zero_pad"), [(12, 1, False), (12, 3, False), (12, 3, True), (2, 3, True)]
)
def test_a_dilated_block_is_torchs_convolution(convert, frames, dilation, zero_pad):
    weights = random_layers("b.before", "b.now", "b.after", "b.out")
    del weights["b.before.bias"], weights["b.after.bias"]
    values = np.random.default_rng(1).normal(size=(frames, 2, WIDTH))
    kernel = np.stack([weights[f"b.{tap}.matrix"].T for tap in ("before", "now", "after")], axis=-1)
    tensors = map(torch.tensor, (values.transpose(1, 2, 0), kernel, weights["b.now.bias"]))
    hidden = torch.conv1d(*tensors, padding=dilation * zero_pad, dilation=dilation).relu().numpy().transpose(2, 0, 1)
    wanted = (values if zero_pad else values[dilation:-dilation]) + run_dense(weights, "b.out", hidden / 2)

    weights = {name: convert(array) for name, array in weights.items()}
    found = run_dilated_block(weights, "b", convert(values), dilation, zero_pad, dropout=lambda hidden: hidden / 2)
    np.testing.assert_allclose(found, wanted, atol=1e-12)


@KINDS
def test_the_sigmoid_takes_any_logit(convert):
    logits = np.array([-1e4, -2, 0, 3, 1e4])
    with np.errstate(all="raise"):
        found = sigmoid(convert(logits))
    np.testing.assert_allclose(found, expit(logits), atol=1e-15)


def test_shipped_weights_load_in_single_precision():
    assert {array.dtype for array in load_weights("contacts").values()} == {np.dtype(np.float32)}
