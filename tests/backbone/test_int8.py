"""The parts of the int8 graph, run by ONNX Runtime."""

import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from albumtool.backbone.int8.graph import Graph
from albumtool.backbone.int8.merging import Tokens, merge_alike
from albumtool.backbone.int8.rounding import to_int8
from albumtool.backbone.int8.texture import smooth_and_rough
from albumtool.backbone.siglip import patches_of

seeds = st.integers(0, 2**32 - 1)


def run(model, **inputs):
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    return onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"]).run(None, inputs)


def layer(seed):
    """Weights with heavy tails, a bias and a mean input."""
    rng = np.random.default_rng(seed)
    return (rng.standard_t(3, shape).astype(np.float32) for shape in [(80, 64), 80, 64])


@given(seeds)
def test_rounding_is_within_half_a_step_and_exact_for_the_mean_input(seed):
    weight, bias, mean = layer(seed)
    scale = np.linspace(0.5, 2, 64, dtype=np.float32)
    rounded = to_int8(weight, bias, mean, scale)
    restored = rounded.levels * rounded.step
    assert (np.abs(restored - (weight * scale).T) <= 0.501 * rounded.step).all()
    exact = weight @ mean + bias
    np.testing.assert_allclose(mean / scale @ restored + rounded.bias, exact, atol=1e-3)


def test_the_written_graph_is_what_onnx_itself_reads():
    import onnx

    weights = np.arange(-3, 3, dtype=np.int8).reshape(3, 2).T
    graph = Graph()
    x = graph.node("Softmax", graph.input("x", "rows", 300), axis=-1)
    graph.node("Transpose", weights, perm=[1, 0])
    x = graph.node("LeakyRelu", x, alpha=0.25)
    written = graph.finish(y=graph.node("Mul", x, 0.5))
    model = onnx.load_from_string(written)
    for node in model.graph.node:
        onnx.checker.check_node(node)
    constants = [onnx.numpy_helper.to_array(each).tolist() for each in model.graph.initializer]
    assert constants == [weights.tolist(), 0.5]
    values = [onnx.helper.get_attribute_value(node.attribute[0]) for node in model.graph.node[:3]]
    assert values == [-1, [1, 0], 0.25]
    assert onnx.helper.printable_value_info(model.graph.input[0]) == "%x[FLOAT, rowsx300]"
    np.testing.assert_allclose(run(written, x=np.ones((2, 300), "f"))[0], 1 / 600, rtol=1e-5)


@pytest.mark.parametrize("grainy", [0, 5, 14])
def test_a_gradient_is_smooth_and_grain_is_rough(grainy):
    pixels = np.broadcast_to(np.arange(224)[:, None], (224, 224, 3)).copy()
    pixels[: 16 * grainy] += np.random.default_rng(0).integers(0, 9, (16 * grainy, 224, 3))
    graph = Graph()
    rows = smooth_and_rough(graph, graph.input("patches", 1, 196, 768))
    smooth, rough = (graph.node("Cast", each, to=1) for each in rows)
    found = run(graph.finish(smooth=smooth, rough=rough), patches=patches_of(np.uint8(pixels)))
    smooth, rough = ({*each.ravel().tolist()} for each in found)
    assert smooth and rough
    assert smooth >= {*range(14 * grainy, 196)} and rough >= {*range(14 * grainy)}
    assert len(smooth) <= max(196 - 14 * grainy, 1)


@given(seeds)
def test_the_largest_bytes_do_not_overflow_the_integer_product(seed):
    weight, bias, mean = layer(seed)
    levels = to_int8(np.abs(weight), bias, mean).levels
    # The runtime's product can fail only without VNNI, so the bound is checked too.
    assert 255 * (levels[::2].astype(int) + levels[1::2]).max() < 2**15
    graph = Graph()
    x = graph.node("Cast", graph.input("x", 4, 64), to=2)
    product = graph.node("Cast", graph.node("MatMulInteger", x, levels), to=1)
    brightest = np.full((4, 64), 255, np.float32)
    assert np.array_equal(run(graph.finish(y=product), x=brightest)[0], brightest @ levels)


def merged(values, sizes, limit):
    graph = Graph()
    tokens = Tokens(graph.input("values", "n", values.shape[1]), graph.input("sizes", "n", 1))
    looks = graph.node("LpNormalization", tokens.values)
    after = merge_alike(graph, tokens, looks, tokens.sizes, limit)
    model = graph.finish(new_values=after.values, new_sizes=after.sizes)
    return run(model, values=np.float32(values), sizes=np.float32(sizes))


@given(seeds, st.integers(1, 40), st.floats(0, 3))
def test_merging_keeps_the_area_and_the_mean_and_loses_under_the_limit(seed, count, limit):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(count, 4))
    values /= np.linalg.norm(values, axis=1, keepdims=True)
    sizes = rng.integers(1, 9, (count, 1))
    new_values, new_sizes = merged(values, sizes, limit)
    merges = count - len(new_values)
    assert 0 <= merges <= count / 2
    assert new_sizes.sum() == sizes.sum()
    np.testing.assert_allclose(new_sizes.T @ new_values, sizes.T @ values, atol=1e-4)
    lost_variance = (sizes * values**2).sum() - (new_sizes * new_values**2).sum()
    assert lost_variance <= merges * limit + 1e-4


@pytest.mark.parametrize(
    ("limit", "sizes"), [(0.0, [1] * 5), (0.1, [2, 1, 1, 1]), (0.3, [2, 2, 1])]
)
def test_only_pairs_under_the_limit_merge(limit, sizes):
    # Two twins, a pair that costs 0.2, and a stranger.
    values = np.array([[1, 0, 0], [0, 1, 0], [1, 0, 0], [0, 0.8, 0.6], [0, 0, -1]])
    assert merged(values, np.ones((5, 1)), limit)[1].ravel().tolist() == sizes
