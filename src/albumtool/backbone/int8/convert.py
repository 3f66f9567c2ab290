"""Converting SigLIP's image tower to an int8 ONNX graph for one photo at a time."""

from collections.abc import Callable, Mapping
from functools import cached_property

import numpy as np

from albumtool.backbone.int8.activations import load_activations
from albumtool.backbone.int8.graph import RUNTIME, Graph
from albumtool.backbone.int8.merging import Tokens, merge_alike
from albumtool.backbone.int8.rounding import Int8Layer, smoothing, times, to_int8
from albumtool.backbone.int8.texture import smooth_and_rough
from albumtool.backbone.numpy_layers import Array
from albumtool.backbone.siglip import DEPTH, EPSILON, HEADS, MIDDLE_BLOCKS, PATCH, TOKENS, WIDTH

# What a merge may cost in each block. Earlier ones save as much, but lose far more.
MERGE_LIMITS = {5: 0.11, 6: 0.14, 7: 0.16, 8: 0.17, 9: 0.2, 10: 0.23, 11: 0.26}
_ATTENTION_SCALE = (WIDTH // HEADS) ** -0.5
_GELU_DIP = 0.17  # how far below zero it goes, even in a token with no peak
_GELU_ZERO = 24  # the byte that stands for zero after it


def convert(weights: Mapping[str, Array]) -> bytes:
    """The graph: `patches` (1, 196, 768) in; `embedding` and `middle` out."""
    tower = _Tower(weights)
    tokens = tower.first_block(tower.graph.input("patches", 1, TOKENS, 3 * PATCH**2))
    for depth in range(1, DEPTH):
        block, sizes = f"blocks.{depth}", tokens.sizes if depth > min(MERGE_LIMITS) else None
        tokens = Tokens(tower.attention(tokens.values, block, sizes), tokens.sizes)
        if depth in MERGE_LIMITS:
            tokens = tower.merge(tokens, MERGE_LIMITS[depth])
        tokens = Tokens(tower.mlp(tokens.values, block), tokens.sizes)
        if depth + 1 == MIDDLE_BLOCKS:
            middle = tower.mean(tokens)
    return tower.graph.finish(embedding=tower.pool(tokens), middle=middle)


class _Tower:
    def __init__(self, weights: Mapping[str, Array]) -> None:
        self.graph = Graph()
        self._node = self.graph.node
        self._weights = weights
        self._inputs = load_activations()

    def first_block(self, patches: str) -> Tokens:
        """Smooth patches stay in fp32: rounding here would put a texture on a sky or a wall."""
        node = self._node
        weight, bias = self._parameters("patch_embed.proj")
        bias = bias + self._weights["pos_embed"][0]
        x = self._float(node("Squeeze", patches, [0]), weight.reshape(WIDTH, -1), bias)
        shift, scale, proj = self._smoothed_layer("blocks.0.attn.proj")
        mixed = self._attend(x, "blocks.0", shift, scale)
        smooth_rows, rough_rows = smooth_and_rough(self.graph, patches)

        def projected(rows: str, project: Callable[[str], str]) -> str:
            return node("Add", node("GatherND", x, rows), project(node("GatherND", mixed, rows)))

        weight, bias = self._parameters("blocks.0.attn.proj")
        exact = weight * scale, bias + times(weight, shift)
        smooth = projected(smooth_rows, lambda rows: self._float(rows, *exact))
        smooth = self._float_mlp(smooth, "blocks.0.norm2", "blocks.0.mlp")
        rough = self.mlp(projected(rough_rows, lambda rows: self._int8(rows, proj)), "blocks.0")
        x = node("ScatterND", node("ScatterND", x, rough_rows, rough), smooth_rows, smooth)
        return Tokens(x, node("Identity", np.ones((TOKENS, 1), np.float32)))

    def attention(self, x: str, block: str, sizes: str | None) -> str:
        shift, scale, proj = self._smoothed_layer(f"{block}.attn.proj")
        return self._node("Add", x, self._int8(self._attend(x, block, shift, scale, sizes), proj))

    def merge(self, tokens: Tokens, limit: float) -> Tokens:
        """A token matters half by its area, and half by the attention that pooling would pay it."""
        node = self._node
        plain = self._plain_norm(tokens.values)
        drawn = node("ReduceMean", self._pooling_shares(plain, tokens.sizes), axes=[0])
        drawn = node("Mul", node("Transpose", drawn), float(TOKENS))
        importance = node("Mul", node("Add", drawn, tokens.sizes), 0.5)
        return merge_alike(self.graph, tokens, node("Mul", plain, WIDTH**-0.5), importance, limit)

    def mlp(self, x: str, block: str) -> str:
        node = self._node
        hidden = self._int8(*self._normed_layer(x, f"{block}.norm2", f"{block}.mlp.fc1"))
        hidden = node("Gelu", hidden, domain=RUNTIME)  # within 0.0005 of SigLIP's, and faster
        # After the GELU a few tokens are far larger than the rest, so each gets its own scale.
        peak = node("ReduceMax", hidden, axes=[1], keepdims=0)
        step = node("Max", node("Div", peak, 255.0 - _GELU_ZERO), _GELU_DIP / _GELU_ZERO)
        zero = np.uint8(_GELU_ZERO)
        levels = node(
            "QuantizeLinear", hidden, step, node("Expand", zero, node("Shape", step)), axis=0
        )
        layer = f"{block}.mlp.fc2"
        fc2 = to_int8(*self._parameters(layer), self._inputs[layer].mean)
        update = node(
            "MatMulIntegerToFloat", levels, fc2.levels, 1.0, fc2.step, zero, domain=RUNTIME
        )
        update = node("Add", node("Mul", update, node("Unsqueeze", step, [1])), fc2.bias)
        return node("Add", x, update)

    def mean(self, tokens: Tokens) -> str:
        """Of the normed tokens, each counting for its patches."""
        shares = self._node("Transpose", self._node("Div", tokens.sizes, float(TOKENS)))
        return self._node("MatMul", shares, self._plain_norm(tokens.values))

    def pool(self, tokens: Tokens) -> str:
        """The head, in fp32. Averaging before the value layer leaves it 12 rows, not 196."""
        node = self._node
        plain = self._plain_norm(tokens.values)
        means = node("MatMul", self._pooling_shares(plain, tokens.sizes), plain)
        weight, bias = (np.split(part, 2)[1] for part in self._pooling_keys_and_values())
        by_head = weight.reshape(HEADS, -1, WIDTH).swapaxes(1, 2)
        x = node("MatMul", node("Unsqueeze", means, [1]), by_head)
        x = node("Add", node("Reshape", x, [1, WIDTH]), bias)
        x = self._float(x, *self._parameters("attn_pool.proj"))
        return node("Unsqueeze", self._float_mlp(x, "attn_pool.norm", "attn_pool.mlp"), [0])

    def _pooling_shares(self, plain: str, sizes: str) -> str:
        """(heads, tokens)."""
        node = self._node
        logits = node("Add", node("MatMul", plain, self._probes), node("Log", sizes))
        return node("Softmax", node("Transpose", logits))

    @cached_property
    def _probes(self) -> Array:
        """The head's one query is a constant, so it folds into the key layer."""
        weight, bias = self._parameters("attn_pool.q")
        query = times(weight, self._weights["attn_pool.latent"].ravel()) + bias
        keys = np.split(self._pooling_keys_and_values()[0], 2)[0].reshape(HEADS, -1, WIDTH)
        return np.einsum("hd,hdw->wh", query.reshape(HEADS, -1), keys) * _ATTENTION_SCALE

    def _pooling_keys_and_values(self) -> tuple[Array, Array]:
        """That layer with the last norm's gain and bias folded in."""
        gain, shift = self._parameters("norm")
        weight, bias = self._parameters("attn_pool.kv")
        return weight * gain, bias + times(weight, shift)

    def _normed_layer(self, x: str, norm: str, layer: str) -> tuple[str, Int8Layer]:
        """A norm whose own gain and bias do the smoothing, and the layer to follow it."""
        gain, bias = self._parameters(norm)
        shift, scale, rounded = self._smoothed_layer(layer)
        return self._norm(x, gain / scale, (bias - shift) / scale), rounded

    def _smoothed_layer(self, layer: str) -> tuple[Array, Array, Int8Layer]:
        """A shift, a scale, and `layer` for inputs that come as (x - shift) / scale."""
        weight, bias = self._parameters(layer)
        shift, scale = self._inputs[layer].mean, smoothing(weight, self._inputs[layer].spread)
        return shift, scale, to_int8(weight, bias + times(weight, shift), 0 * shift, scale)

    def _attend(
        self, x: str, block: str, shift: Array, scale: Array, sizes: str | None = None
    ) -> str:
        """Values come as (v - shift) / scale. Attention averages them, so its output does too."""
        node = self._node
        normed, layer = self._normed_layer(x, f"{block}.norm1", f"{block}.attn.qkv")

        def by_head(part: Int8Layer, *order: int) -> str:
            heads = node("Reshape", self._int8(normed, part), [-1, HEADS, WIDTH // HEADS])
            return node("Transpose", heads, perm=[*order])

        query, key, value = layer.split(3)
        query, value = query.giving(0, 1 / _ATTENTION_SCALE), value.giving(shift, scale)
        logits = node("MatMul", by_head(query, 1, 0, 2), by_head(key, 1, 2, 0))
        if sizes:  # a token draws the attention of all the patches that it stands for
            logits = node("Add", logits, node("Transpose", node("Log", sizes)))
        mixed = node("MatMul", node("Softmax", logits), by_head(value, 1, 0, 2))
        return node("Reshape", node("Transpose", mixed, perm=[1, 0, 2]), [-1, WIDTH])

    def _float_mlp(self, x: str, norm: str, mlp: str) -> str:
        hidden = self._norm(x, *self._parameters(norm))
        hidden = self._float(hidden, *self._parameters(f"{mlp}.fc1"))
        hidden = self._node("FastGelu", hidden, domain=RUNTIME)
        return self._node("Add", x, self._float(hidden, *self._parameters(f"{mlp}.fc2")))

    def _int8(self, x: str, layer: Int8Layer) -> str:
        constants = layer.levels, layer.step, np.zeros(len(layer.step), np.int8), layer.bias
        return self._node("DynamicQuantizeMatMul", x, *constants, domain=RUNTIME)

    def _float(self, x: str, weight: Array, bias: Array) -> str:
        return self._node("Gemm", x, weight, bias, transB=1)

    def _plain_norm(self, x: str) -> str:
        return self._norm(x, np.ones(WIDTH, np.float32), np.zeros(WIDTH, np.float32))

    def _norm(self, x: str, gain: Array, bias: Array) -> str:
        return self._node("LayerNormalization", x, gain, bias, epsilon=EPSILON)

    def _parameters(self, layer: str) -> tuple[Array, Array]:
        return self._weights[f"{layer}.weight"], self._weights[f"{layer}.bias"]
