"""Converting SigLIP's image tower to an int8 ONNX graph for one photo at a time."""

from collections.abc import Mapping

import numpy as np

from albumtool.backbone.int8.activations import load_activations
from albumtool.backbone.int8.graph import RUNTIME, Graph
from albumtool.backbone.int8.merging import Tokens, merge_alike
from albumtool.backbone.int8.rounding import Int8Layer, smoothing, to_int8
from albumtool.backbone.numpy_layers import Array, linear
from albumtool.backbone.siglip import DEPTH, EPSILON, HEADS, PATCH, TOKENS, WIDTH

# What a merge may cost in each block. Earlier ones save as much, but lose far more.
MERGE_LIMITS = {5: 0.11, 6: 0.14, 7: 0.16, 8: 0.17, 9: 0.2, 10: 0.23, 11: 0.26}
_GELU_DIP = 0.17  # how far below zero it goes, even in a token with no peak
_GELU_ZERO = 24  # the byte that stands for zero after it


def convert(weights: Mapping[str, Array]) -> bytes:
    """The graph: `patches` (1, 196, 768) in; `embedding` out."""
    tower = _Tower(weights)
    tokens = tower.first_block(tower.patch_embedding())
    for depth in range(1, DEPTH):
        tokens = tower.attention(tokens, f"blocks.{depth}", any(d < depth for d in MERGE_LIMITS))
        if depth in MERGE_LIMITS:
            tokens = tower.merge(tokens, MERGE_LIMITS[depth])
        tokens = tower.mlp(tokens, f"blocks.{depth}")
    return tower.graph.finish(embedding=tower.pool(tokens))


class _Tower:
    def __init__(self, weights: Mapping[str, Array]) -> None:
        self.graph = Graph()
        self._node = self.graph.node
        self._weights = weights
        self._inputs = load_activations()

    def patch_embedding(self) -> str:
        patches = self._node("Squeeze", self.graph.input("patches", 1, TOKENS, 3 * PATCH**2), [0])
        weight, bias = self._parameters("patch_embed.proj")
        return self._float(patches, weight.reshape(WIDTH, -1), bias + self._weights["pos_embed"][0])

    def first_block(self, x: str) -> Tokens:
        """Mostly in fp32: here rounding would put a texture on a clear sky or a white wall."""
        mixed = self._attend(*self._queries_keys_values(x, "blocks.0"))
        x = self._node("Add", x, self._float(mixed, *self._parameters("blocks.0.attn.proj")))
        x = self._float_mlp(x, "blocks.0.norm2", "blocks.0.mlp")
        return Tokens(x, self._node("Identity", np.ones((TOKENS, 1), np.float32)))

    def attention(self, tokens: Tokens, block: str, after_a_merge: bool) -> Tokens:
        node = self._node
        shift, scale, proj = self._smoothed_layer(f"{block}.attn.proj")
        inputs = self._queries_keys_values(tokens.values, block, shift, scale)
        if after_a_merge:  # a token draws the attention of all the patches that it stands for
            pull = node("Log", tokens.sizes)
            pull = node("Expand", node("Transpose", pull), node("Shape", pull))
            inputs += ["", "", node("Unsqueeze", pull, [0, 1])]  # no bias, no padding mask
        update = self._int8(self._attend(*inputs), proj)
        return Tokens(node("Add", tokens.values, update), tokens.sizes)

    def merge(self, tokens: Tokens, limit: float) -> Tokens:
        """A token matters half by its area, and half by the attention that pooling would pay it."""
        node = self._node
        plain = self._plain_norm(tokens.values)
        drawn = node("ReduceMean", self._pooling_shares(plain, tokens.sizes), axes=[0])
        drawn = node("Mul", node("Transpose", drawn), float(TOKENS))
        importance = node("Mul", node("Add", drawn, tokens.sizes), 0.5)
        return merge_alike(self.graph, tokens, node("Mul", plain, WIDTH**-0.5), importance, limit)

    def mlp(self, tokens: Tokens, block: str) -> Tokens:
        node = self._node
        hidden = self._int8(
            *self._normed_layer(tokens.values, f"{block}.norm2", f"{block}.mlp.fc1")
        )
        hidden = node("FastGelu", hidden, domain=RUNTIME)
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
        return Tokens(node("Add", tokens.values, update), tokens.sizes)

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
        """(heads, tokens). The head's one query is a constant, so it folds into the key layer."""
        node = self._node
        query = linear(self._weights["attn_pool.latent"], self._weights, "attn_pool.q")
        keys = np.split(self._pooling_keys_and_values()[0], 2)[0].reshape(HEADS, -1, WIDTH)
        probes = np.einsum("hd,hdw->wh", query.reshape(HEADS, -1), keys) * keys.shape[1] ** -0.5
        logits = node("Add", node("MatMul", plain, probes), node("Log", sizes))
        return node("Softmax", node("Transpose", logits))

    def _pooling_keys_and_values(self) -> tuple[Array, Array]:
        """That layer with the last norm's gain and bias folded in."""
        gain, shift = self._parameters("norm")
        weight, bias = self._parameters("attn_pool.kv")
        return weight * gain, bias + weight @ shift

    def _normed_layer(self, x: str, norm: str, layer: str) -> tuple[str, Int8Layer]:
        """A norm whose own gain and bias do the smoothing, and the layer to follow it."""
        gain, bias = self._parameters(norm)
        shift, scale, rounded = self._smoothed_layer(layer)
        return self._norm(x, gain / scale, (bias - shift) / scale), rounded

    def _smoothed_layer(self, layer: str) -> tuple[Array, Array, Int8Layer]:
        """A shift, a scale, and `layer` for inputs that come as (x - shift) / scale."""
        weight, bias = self._parameters(layer)
        shift, scale = self._inputs[layer].mean, smoothing(weight, self._inputs[layer].spread)
        return shift, scale, to_int8(weight * scale, bias + weight @ shift, np.zeros_like(shift))

    def _queries_keys_values(
        self, x: str, block: str, shift: Array | float = 0, scale: Array | float = 1
    ) -> list[str]:
        """Values come as (v - shift) / scale. Attention averages them, so its output does too."""
        normed, layer = self._normed_layer(x, f"{block}.norm1", f"{block}.attn.qkv")
        query, key, value = layer.split(3)
        value = Int8Layer(value.levels, value.step / scale, (value.bias - shift) / scale)
        batch = self._node("Unsqueeze", normed, [0])
        return [self._int8(batch, part) for part in (query, key, value)]

    def _attend(self, *inputs: str) -> str:
        mixed = self._node("MultiHeadAttention", *inputs, num_heads=HEADS, domain=RUNTIME)
        return self._node("Squeeze", mixed, [0])

    def _float_mlp(self, x: str, norm: str, mlp: str) -> str:
        hidden = self._norm(x, *self._parameters(norm))
        hidden = self._float(hidden, *self._parameters(f"{mlp}.fc1"))
        hidden = self._node("FastGelu", hidden, domain=RUNTIME)
        return self._node("Add", x, self._float(hidden, *self._parameters(f"{mlp}.fc2")))

    def _int8(self, x: str, layer: Int8Layer) -> str:
        constants = layer.levels, layer.step, np.zeros(len(layer.step), np.int8), layer.bias
        return self._node("DynamicQuantizeMatMul", x, *constants, domain=RUNTIME)

    def _float(self, x: str, weight: Array, bias: Array) -> str:
        return self._node("Add", self._node("MatMul", x, weight.T), bias)

    def _plain_norm(self, x: str) -> str:
        return self._norm(x, np.ones(WIDTH, np.float32), np.zeros(WIDTH, np.float32))

    def _norm(self, x: str, gain: Array, bias: Array) -> str:
        return self._node("LayerNormalization", x, gain, bias, epsilon=EPSILON)

    def _parameters(self, layer: str) -> tuple[Array, Array]:
        return self._weights[f"{layer}.weight"], self._weights[f"{layer}.bias"]
