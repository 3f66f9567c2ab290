"""PETA (Glaser et al., 2021) in torch, for training. `events/peta.py` explains it, in numpy."""

import torch
from torch import Tensor, nn

from albumtool.events.peta import EventModel, PetaConfig


class Block(nn.Module):
    def __init__(self, config: PetaConfig) -> None:
        super().__init__()
        self.heads = config.heads
        self.norm1 = nn.LayerNorm(config.width)
        self.qkv = nn.Linear(config.width, 3 * config.width)
        self.proj = nn.Linear(config.width, config.width)
        self.norm2 = nn.LayerNorm(config.width)
        self.fc1 = nn.Linear(config.width, config.mlp_width)
        self.fc2 = nn.Linear(config.mlp_width, config.width)

    def forward(self, x: Tensor, cls_only: bool) -> tuple[Tensor, Tensor]:
        """One layer of section 3.3, whose attention is equation 1."""
        qkv = self.qkv(self.norm1(x)).unflatten(-1, (3, self.heads, -1))
        q, k, v = qkv.permute(2, 0, 3, 1, 4)  # each (albums, heads, tokens, head width)
        if cls_only:  # nothing reads the last layer's photo tokens
            x, q = x[:, :1], q[:, :, :1]
        attention = (q * q.shape[-1] ** -0.5 @ k.mT).softmax(-1)  # (albums, heads, queries, tokens)
        x = x + self.proj((attention @ v).transpose(1, 2).flatten(2))
        x = x + self.fc2(nn.functional.gelu(self.fc1(self.norm2(x)), approximate="tanh"))
        return x, attention


class Peta(nn.Module):
    scene_centre: Tensor
    scene_keys: Tensor

    def __init__(self, config: PetaConfig) -> None:
        super().__init__()
        self.config = config
        if config.scenes:
            self.register_buffer("scene_centre", torch.zeros(config.embedding_width))
            self.register_buffer("scene_keys", torch.zeros(config.scenes, config.embedding_width))
            self.scene_values = nn.Parameter(torch.zeros(config.scenes, config.width))
        if config.direct:
            self.direct = nn.Linear(config.embedding_width, config.width)
        if config.positions:
            self.positions = nn.Parameter(0.02 * torch.randn(config.sample_size, config.width))
        self.appeal = nn.Parameter(0.2 * torch.randn(config.width))
        self.cls = nn.Parameter(0.02 * torch.randn(config.width))
        self.blocks = nn.ModuleList(Block(config) for _ in range(config.depth))
        self.norm = nn.LayerNorm(config.width)
        self.head = nn.Linear(config.width, len(config.labels))
        if config.occasions:
            self.occasion_head = nn.Linear(config.width, len(config.occasions) + 1)

    def tokens(self, embeddings: Tensor) -> Tensor:
        """(..., embedding width), unit length -> (..., width)"""
        tokens = embeddings.new_zeros(*embeddings.shape[:-1], self.config.width)
        if self.config.scenes:
            centred = embeddings - self.scene_centre
            scenes = (self.config.scene_scale * centred @ self.scene_keys.T).softmax(-1)
            tokens = tokens + scenes @ self.scene_values
        if self.config.direct:
            tokens = tokens + self.direct(embeddings * self.config.embedding_width**0.5)
        return tokens

    def forward(self, tokens: Tensor, appeal: Tensor) -> tuple[Tensor, Tensor]:
        """Logits as `peta.forward` gives them, and the CLS token's attention (albums, photos)."""
        x = tokens + appeal[..., None] * self.appeal  # (albums, photos, width)
        if self.config.positions:
            x = x + self.positions
        x = torch.cat([self.cls.expand(len(x), 1, -1), x], dim=1)  # (albums, 1 + photos, width)
        for block in self.blocks:
            x, attention = block(x, cls_only=block is self.blocks[-1])
        on_photos = attention[:, :, 0, 1:].mean(1)
        album = self.norm(x[:, 0])
        logits = self.head(album)
        if self.config.occasions:
            logits = torch.cat([logits, self.occasion_head(album)], dim=1)
        return logits, on_photos / on_photos.sum(-1, keepdim=True)

    @classmethod
    def from_model(cls, model: EventModel) -> "Peta":
        network = cls(model.config)
        network.load_state_dict({name: torch.tensor(w) for name, w in model.weights.items()})
        return network

    def to_model(self) -> EventModel:
        """Rounded as the file stores it, so that what is measured is what is saved."""
        weights = {name: w.half().float().cpu().numpy() for name, w in self.state_dict().items()}
        return EventModel(self.config, weights)
