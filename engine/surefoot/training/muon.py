"""Muon, an optimiser that steps each matrix along its orthogonalised momentum. It needs fewer steps than Adam.

torch's own Muon is twenty times slower on ARM processors, where its `addmm` in bfloat16 has no fast path.
"""

from typing import Any

import torch

_NEWTON_SCHULZ_COEFFICIENTS = (3.4445, -4.7750, 2.0315)
_NEWTON_SCHULZ_ITERATIONS = 4
_ADAM_UPDATE_RMS = 0.2
"""The typical size of an entry of Adam's update. Muon's is scaled to match, so that both can share a learning rate."""


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: list[Any], lr: float, weight_decay: float, momentum: float = 0.9) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay, "momentum": momentum})

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for matrix in group["params"]:
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            momentum.lerp_(matrix.grad, 1 - group["momentum"])
            direction = _orthogonalise(matrix.grad.lerp(momentum, group["momentum"]))
            matrix.mul_(1 - group["lr"] * group["weight_decay"])
            matrix.sub_(direction, alpha=group["lr"] * _ADAM_UPDATE_RMS * max(matrix.shape) ** 0.5)


def _orthogonalise(matrix: Any) -> Any:
    """Bring all the singular values of `matrix` near 1, by Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalise(matrix.T.contiguous()).T
    linear, cubic, quintic = _NEWTON_SCHULZ_COEFFICIENTS
    result = (matrix / (matrix.norm() + 1e-9)).bfloat16()
    for _ in range(_NEWTON_SCHULZ_ITERATIONS):
        gram = result @ result.T
        factor = cubic * gram + quintic * (gram @ gram)
        factor.diagonal().add_(linear)
        result = factor @ result
    return result.float()
