"""Making a model's scores probabilities: the asymmetric loss leaves absent events near 0.4."""

import math
from collections.abc import Callable

import torch
from torch import Tensor, nn


def calibrate(head: nn.Linear, logits: Tensor, truth: Tensor) -> None:
    """Fold Platt scaling into `head`, given its (albums, labels) logits and what is true of each.

    Platt's softened targets keep a few albums, all labelled right, from claiming certainty.
    """
    present, absent = truth.sum(), (1 - truth).sum()
    targets = truth * ((present + 1) / (present + 2)) + (1 - truth) * (1 / (absent + 2))
    line = torch.zeros(2, requires_grad=True)  # the log of the scale, and the shift

    def cost() -> Tensor:
        scaled = line[0].exp() * logits + line[1]
        misfit = nn.functional.binary_cross_entropy_with_logits(scaled, targets, reduction="sum")
        return (misfit + 0.1 * line.square().sum()) / truth.numel()

    minimise(cost, [line], steps=50)
    log_scale, shift = line.tolist()
    with torch.no_grad():
        head.weight.mul_(math.exp(log_scale))
        head.bias.mul_(math.exp(log_scale)).add_(shift)


def minimise(cost: Callable[[], Tensor], parameters: list[Tensor], steps: int) -> None:
    """By L-BFGS, in place."""
    optimiser = torch.optim.LBFGS(parameters, max_iter=steps, line_search_fn="strong_wolfe")

    def evaluate() -> Tensor:
        optimiser.zero_grad()
        value = cost()
        value.backward()
        return value

    optimiser.step(evaluate)
