"""Muon, which steps each matrix along its orthogonalised momentum, and so learns more from a step than Adam.

torch's own is twenty times slower on ARM processors, where its `addmm` in bfloat16 has no fast path.
"""

from typing import Any

import torch

MOMENTUM, WEIGHT_DECAY = 0.9, 0.1
_POLYNOMIAL, _ITERATIONS = (3.4445, -4.7750, 2.0315), 4
_ADAM_STEP = 0.2
"""The usual size of an entry of Adam's step, so that both can share a learning rate."""


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: list[Any], lr: float) -> None:
        super().__init__(matrices, {"lr": lr})

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for matrix in group["params"]:
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            momentum.lerp_(matrix.grad, 1 - MOMENTUM)
            direction = _orthogonalised(matrix.grad.lerp(momentum, MOMENTUM))
            matrix.mul_(1 - group["lr"] * WEIGHT_DECAY)
            matrix.sub_(direction, alpha=group["lr"] * _ADAM_STEP * max(matrix.shape) ** 0.5)


def _orthogonalised(matrix: Any) -> Any:
    """With all its singular values near 1, by Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T.contiguous()).T
    linear, cubic, quintic = _POLYNOMIAL
    result = (matrix / (matrix.norm() + 1e-9)).bfloat16()
    for _ in range(_ITERATIONS):
        gram = result @ result.T
        factor = cubic * gram + quintic * (gram @ gram)
        factor.diagonal().add_(linear)
        result = factor @ result
    return result.float()
