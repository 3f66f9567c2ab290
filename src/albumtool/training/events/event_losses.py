"""What training minimises."""

from torch import Tensor


def asymmetric_loss(
    logits: Tensor,
    targets: Tensor,
    gamma_positive: float = 0.0,
    gamma_negative: float = 4.0,
    margin: float = 0.05,
) -> Tensor:
    """Ridnik et al., 2021, summed over labels: easy negatives count little, the easiest nothing.

    PETA's section 6.3.5 compares it with two special cases: with no margin, equal gammas give the
    focal loss, and zero gammas cross-entropy.
    """
    present = logits.sigmoid().clamp(1e-7, 1 - 1e-7)
    shifted = (present - margin).clamp(min=0)
    positive = (1 - present).detach() ** gamma_positive * -present.log()
    negative = shifted.detach() ** gamma_negative * -(-shifted).log1p()
    return (targets * positive + (1 - targets) * negative).sum(-1).mean()


def attention_loss(attention: Tensor, importance: Tensor) -> Tensor:
    """KL divergence of the CLS attention from softmax(importance), both (albums, photos)."""
    wanted = importance.log_softmax(-1)
    return (wanted.exp() * (wanted - attention.clamp(min=1e-9).log())).sum(-1).mean()
