"""The settings of a training run. The defaults are the paper's where it states one."""

import math
from dataclasses import dataclass

from albumtool.errors import UsageError

SAMPLINGS = ("random", "uniform")
# The asymmetric loss's (gamma for positives, gamma for negatives, margin) gives the other two.
LOSSES = {
    "asymmetric": (0.0, 4.0, 0.05),
    "focal": (2.0, 2.0, 0.0),
    "cross-entropy": (0.0, 0.0, 0.0),
}
SAMPLE_SIZE_LIMIT = 256  # attention grows with its square


@dataclass(frozen=True, kw_only=True)
class Recipe:
    backbone: str | None = None  # a timm name; None for the starting model's
    from_scratch: bool = False  # the paper's full-width model, on the paper's loss alone
    sample_size: int = 32
    sampling: str = "random"
    positions: bool = True
    loss: str = "asymmetric"
    epochs: int | None = None  # at most; None suits the number to the data
    patience: int = 10  # epochs without a better validation loss before stopping
    learning_rate: float | None = None  # None suits it to the start
    validation_share: float = 0.2  # of the albums, where no list names them
    seed: int = 0

    def __post_init__(self) -> None:
        rate = self.learning_rate
        rules = {
            "sample_size": (
                1 <= self.sample_size <= SAMPLE_SIZE_LIMIT,
                f"from 1 to {SAMPLE_SIZE_LIMIT}",
            ),
            "sampling": (self.sampling in SAMPLINGS, " or ".join(SAMPLINGS)),
            "loss": (self.loss in LOSSES, " or ".join(LOSSES)),
            "epochs": (self.epochs is None or self.epochs >= 1, "1 or more"),
            "patience": (self.patience >= 1, "1 or more"),
            "learning_rate": (rate is None or 0 < rate < math.inf, "above 0"),
            "validation_share": (0 <= self.validation_share < 1, "at least 0 and below 1"),
            "seed": (0 <= self.seed < 2**32, f"from 0 to {2**32 - 1}"),
        }
        for name, (holds, rule) in rules.items():
            if not holds:
                raise UsageError(f"{flag_of(name)} must be {rule}, not {getattr(self, name)}")


def flag_of(setting: str) -> str:
    return "--no-positions" if setting == "positions" else "--" + setting.replace("_", "-")


DEFAULT_RECIPE = Recipe()
