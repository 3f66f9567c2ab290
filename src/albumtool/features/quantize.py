"""Converting SigLIP's image tower to an int8 ONNX graph for one photo at a time.

Plain int8 fails on this model because a few channels hold huge activations. So channels are
centred and evened out, and the weights take up the difference (SmoothQuant, Xiao et al., 2023).
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from PIL import Image, ImageDraw, ImageFilter

from albumtool.features.siglip import DEPTH, HEADS, PATCH, TOKENS, WIDTH, patches_of

Array = NDArray[np.float32]

# Without VNNI, x86 adds pairs of products in 16 bits, which full 8-bit weights overflow.
WEIGHT_LEVELS = 63
SMOOTHING = 0.42  # under a half, since the weights have a bit less than the activations
_EPSILON = 1e-6
_GELU_DIP = 0.17  # how far below zero it goes, even in a token with no peak
_CALIBRATION_PICTURES = 4


@dataclass(frozen=True)
class Flow:
    """A tensor of the graph, with its values on the calibration pictures."""

    name: str
    values: Array  # (pictures, tokens, channels)


def convert(weights: Mapping[str, Array]) -> bytes:
    """The graph: `patches` (1, 196, 768) in, `embedding` (1, 1, 768) out."""
    graph = _Graph(weights)
    x = graph.patch_embedding(np.concatenate([patches_of(p) for p in _calibration_pictures()]))
    for depth in range(DEPTH):
        block = f"blocks.{depth}"
        qkv = graph.normed_linear(x, f"{block}.norm1", f"{block}.attn.qkv")
        x = graph.add(x, graph.linear(graph.attention(qkv), f"{block}.attn.proj"))
        hidden = graph.normed_linear(x, f"{block}.norm2", f"{block}.mlp.fc1")
        x = graph.add(x, graph.linear(graph.gelu(hidden), f"{block}.mlp.fc2"))
    return graph.finish(graph.pool(x.name))


class _Graph:
    def __init__(self, weights: Mapping[str, Array]) -> None:
        self.weights = weights
        self.model = helper.make_model(
            helper.make_graph([], "siglip", [], []),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
            ir_version=8,
        )

    def patch_embedding(self, patches: Array) -> Flow:
        weight = self.weights["patch_embed.proj.weight"].reshape(WIDTH, -1).T
        bias = self.weights["patch_embed.proj.bias"] + self.weights["pos_embed"]
        name = self._node("Add", self._node("MatMul", "patches", weight), bias)
        return Flow(name, patches @ weight + bias)

    def normed_linear(self, x: Flow, norm: str, layer: str) -> Flow:
        """LayerNorm, then a linear layer. The norm's own gain and bias do the smoothing."""
        gain, bias = self._parameters(norm)
        centred = x.values - x.values.mean(-1, keepdims=True)
        normed = centred / np.sqrt(centred.var(-1, keepdims=True) + _EPSILON) * gain + bias
        shift = normed.mean((0, 1))
        scale = self._smoothing(normed - shift, layer)
        name = self._norm(x.name, gain / scale, (bias - shift) / scale)
        return self._int8(name, normed, layer, scale, shift)

    def linear(self, x: Flow, layer: str) -> Flow:
        scale = self._smoothing(x.values, layer)
        name = self._node("Mul", x.name, 1 / scale)
        return self._int8(name, x.values, layer, scale, np.zeros_like(scale))

    def attention(self, qkv: Flow) -> Flow:
        parts = [f"{qkv.name}.{part}" for part in "qkv"]
        self.model.graph.node.append(helper.make_node("Split", [qkv.name], parts, axis=-1))
        name = self._node("MultiHeadAttention", *parts, num_heads=HEADS, domain="com.microsoft")
        q, k, v = qkv.values.reshape(-1, TOKENS, 3, HEADS, WIDTH // HEADS).transpose(2, 0, 3, 1, 4)
        logits = q @ k.swapaxes(-1, -2) * q.shape[-1] ** -0.5
        shares = np.exp(np.maximum(logits - logits.max(-1, keepdims=True), -40))
        mixed = shares / shares.sum(-1, keepdims=True) @ v
        return Flow(name, mixed.swapaxes(1, 2).reshape(-1, TOKENS, WIDTH))

    def gelu(self, x: Flow) -> Flow:
        v = x.values
        values = 0.5 * v * (1 + np.tanh(v * (0.7978846 + 0.03567741 * v * v)))
        return Flow(self._node("FastGelu", x.name, domain="com.microsoft"), values)

    def add(self, x: Flow, y: Flow) -> Flow:
        return Flow(self._node("Add", x.name, y.name), x.values + y.values)

    def pool(self, x: str) -> str:
        """The attention pooling head, in fp32: it is 1% of the work."""
        x = self._norm(x, *self._parameters("norm"))
        weight, bias = self._parameters("attn_pool.q")
        query = self.weights["attn_pool.latent"] @ weight.T + bias
        weight, bias = self._parameters("attn_pool.kv")
        keys, values = map(self._float, [x, x], np.split(weight, 2), np.split(bias, 2))
        x = self._node(
            "MultiHeadAttention", query, keys, values, num_heads=HEADS, domain="com.microsoft"
        )
        x = self._float(x, *self._parameters("attn_pool.proj"))
        hidden = self._norm(x, *self._parameters("attn_pool.norm"))
        hidden = self._float(hidden, *self._parameters("attn_pool.mlp.fc1"))
        hidden = self._node("FastGelu", hidden, domain="com.microsoft")
        return self._node("Add", x, self._float(hidden, *self._parameters("attn_pool.mlp.fc2")))

    def finish(self, output: str) -> bytes:
        graph = self.model.graph
        graph.node.append(helper.make_node("Identity", [output], ["embedding"]))
        describe = helper.make_tensor_value_info
        graph.input.append(describe("patches", TensorProto.FLOAT, [1, TOKENS, 3 * PATCH**2]))
        graph.output.append(describe("embedding", TensorProto.FLOAT, [1, 1, WIDTH]))
        return self.model.SerializeToString()

    def _smoothing(self, values: Array, layer: str) -> Array:
        weight, _ = self._parameters(layer)
        spread = np.sqrt(np.square(values).mean((0, 1)))
        # A channel that is quiet on these few pictures must not be blown up.
        spread = np.maximum(spread, 0.3 * np.median(spread))
        reach = np.sqrt(np.square(weight).mean(0)) + 1e-8
        return spread**SMOOTHING / reach ** (1 - SMOOTHING)

    def _int8(self, x: str, values: Array, layer: str, scale: Array, shift: Array) -> Flow:
        """`layer` on `values`, of which the graph's tensor `x` holds (values - shift) / scale."""
        weight, bias = self._parameters(layer)
        scaled = weight * scale
        step = np.maximum(np.abs(scaled).max(1), 1e-12) / WEIGHT_LEVELS
        rounded = np.rint(scaled / step[:, None])
        # What rounding does to the average input goes back in through the bias.
        mean = values.mean((0, 1))
        offset = bias + weight @ mean - step * (rounded @ ((mean - shift) / scale))
        product = (rounded.T.astype(np.int8), step, np.zeros(len(step), np.int8))
        multiply = partial(self._node, "DynamicQuantizeMatMul", domain="com.microsoft")
        if layer.endswith("fc2"):
            # After the GELU single tokens tower over the rest, so each is scaled by its own peak.
            least_peak = np.float32(_GELU_DIP / np.median(scale))
            peak = self._node("Max", self._node("ReduceMax", x, axes=[-1]), least_peak)
            name = multiply(self._node("Div", x, peak), *product)
            name = self._node("Add", self._node("Mul", name, peak), offset)
        else:
            name = multiply(x, *product, offset)
        result = values.reshape(-1, values.shape[-1]) @ weight.T + bias
        return Flow(name, result.reshape(len(values), TOKENS, -1))

    def _float(self, x: str, weight: Array, bias: Array) -> str:
        return self._node("Add", self._node("MatMul", x, weight.T), bias)

    def _norm(self, x: str, gain: Array, bias: Array) -> str:
        return self._node("LayerNormalization", x, gain, bias, epsilon=_EPSILON)

    def _parameters(self, layer: str) -> tuple[Array, Array]:
        return self.weights[f"{layer}.weight"], self.weights[f"{layer}.bias"]

    def _node(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Add an operator whose inputs are tensors' names or constants, and name its output."""
        graph = self.model.graph
        output = f"{operator}{len(graph.node)}"
        names = []
        for place, source in enumerate(inputs):
            names.append(source if isinstance(source, str) else f"{output}.{place}")
            if not isinstance(source, str):
                graph.initializer.append(numpy_helper.from_array(np.asarray(source), names[-1]))
        graph.node.append(helper.make_node(operator, names, [output], **attributes))
        return output


def _calibration_pictures() -> list[NDArray[np.uint8]]:
    """Overlapping discs of all sizes, which have a photo's statistics and belong to nobody."""
    rng = np.random.default_rng(0)
    pictures = []
    for number in range(_CALIBRATION_PICTURES):
        picture = Image.new("RGB", (448, 448), "grey")
        draw = ImageDraw.Draw(picture)
        radii = np.sort(np.minimum(200, 4 / rng.random(1500) ** 0.6))[::-1]
        for radius in radii[: 100 * 3**number]:
            colour = np.clip(rng.uniform(0, 255) + rng.normal(0, 35, 3), 0, 255).astype(int)
            draw.circle(rng.uniform(0, 448, 2).tolist(), radius, tuple(colour.tolist()))
        picture = picture.filter(ImageFilter.GaussianBlur(number % 2 * 1.5))
        pictures.append(np.asarray(picture.reduce(2)))
    return pictures
