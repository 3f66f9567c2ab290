"""The network that training moves: where it starts, and how it becomes a model again."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from albumtool.events.peta import EventModel, PetaConfig, tokens_of
from albumtool.training.events.label_spelling import label_key, places_by_key
from albumtool.training.events.labelled_albums import LabelledAlbum, mean_and_deviation
from albumtool.training.events.peta_torch import Peta
from albumtool.training.events.recipe import Recipe


class Learner(nn.Module):
    """A photo's token is the starting model's, which stays fixed, plus a linear map that learns.

    The map reads standardised embeddings, as the part that all photos share would swamp its
    gradient. With no starting model it is the identity and stays so: the paper has no such layer.
    """

    mean: Tensor

    def __init__(
        self,
        start: EventModel | None,
        backbone: str,
        labels: Sequence[str],
        examples: Sequence[LabelledAlbum],
        recipe: Recipe,
    ) -> None:
        super().__init__()
        mean, self.deviation = mean_and_deviation(examples)
        self.register_buffer("mean", torch.from_numpy(mean))
        # The starting model, if it can read this backbone's embeddings.
        self.base_model = start if start and start.config.backbone == backbone else None
        full_width = len(mean) + -len(mean) % PetaConfig.heads
        shape = start.config if start else PetaConfig((), width=full_width, mlp_width=full_width)
        self.network = Peta(
            replace(
                shape,
                labels=tuple(labels),
                backbone=backbone,
                embedding_width=len(mean),
                sample_size=recipe.sample_size,
                sampling=recipe.sampling,
                positions=recipe.positions,
                scenes=0,
                direct=True,
                occasions=(),
                calibration=None,
            )
        )
        self.new_labels = list(range(len(labels)))  # those with no head row to start from
        with torch.no_grad():
            self.network.direct.bias.zero_()
            self._start_from(start) if start else self._start_afresh()

    def _start_afresh(self) -> None:
        network = self.network
        nn.init.eye_(network.direct.weight)
        network.direct.requires_grad_(False)
        network.appeal.zero_().requires_grad_(False)
        network.head.weight.zero_()

    def _start_from(self, start: EventModel) -> None:
        network, config = self.network, self.network.config
        for name, parameter in network.named_parameters():
            if name.startswith(("blocks.", "norm.")) or name in ("cls", "appeal"):
                parameter.copy_(torch.tensor(start.weights[name]))
        if config.positions and start.config.positions:
            rows = np.arange(config.sample_size) % start.config.sample_size
            network.positions.copy_(torch.tensor(start.weights["positions"][rows]))
        if self.base_model:
            network.direct.weight.zero_()
            known = places_by_key(start.config.labels)
            for place, label in enumerate(config.labels):
                if (row := known.get(label_key(label))) is not None:
                    network.head.weight[place] = torch.tensor(start.weights["head.weight"][row])
                    network.head.bias[place] = float(start.weights["head.bias"][row])
                    self.new_labels.remove(place)

    @torch.no_grad()
    def imprint(self, summaries: Tensor, truth: Tensor) -> None:
        """Point each new label's head row from the other albums' CLS outputs to its own.

        Random rows would send large gradients through layers that were right already.
        """
        for label in self.new_labels:
            has = truth[:, label] > 0
            if has.all():
                continue
            own, others = summaries[has].mean(0), summaries[~has].mean(0)
            # Logits of 2 and -2 at the two means, unless those are too close to trust.
            row = 4 * (own - others) / (own - others).square().sum().clamp(min=16)
            self.network.head.weight[label] = row
            self.network.head.bias[label] = -row @ (own + others) / 2

    def fixed_tokens(self, embeddings: NDArray[np.floating]) -> NDArray[np.float32]:
        """(photos, width), or (photos, 1) of zeros where there is no such part."""
        if self.base_model:
            return tokens_of(self.base_model, embeddings)
        return np.zeros((len(embeddings), 1), np.float32)

    def forward(self, embeddings: Tensor, fixed: Tensor, appeal: Tensor) -> tuple[Tensor, Tensor]:
        standardised = (embeddings.float() - self.mean) / self.deviation
        return self.network(fixed + self.network.direct(standardised), appeal)

    def to_model(self, threshold: float) -> EventModel:
        """With the standardisation and the fixed tokens folded into the weights."""
        config = replace(self.network.config, threshold=threshold)
        weights = {name: w.cpu().numpy() for name, w in self.network.state_dict().items()}
        slope = weights["direct.weight"] / self.deviation
        weights["direct.weight"] = slope / config.embedding_width**0.5
        weights["direct.bias"] = weights["direct.bias"] - slope @ self.mean.cpu().numpy()
        if self.base_model:
            config = replace(config, scenes=self.base_model.config.scenes)
            for name, weight in self.base_model.weights.items():
                if name.startswith(("scene_", "direct.")):
                    weights[name] = weights.get(name, 0) + weight
        # Rounded as the file stores them, so that what is measured is what is saved.
        return EventModel(
            config, {name: w.astype(np.float16).astype(np.float32) for name, w in weights.items()}
        )
