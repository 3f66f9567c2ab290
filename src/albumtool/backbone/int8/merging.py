"""Merging tokens that are nearly alike, so that the later blocks have fewer to work on.

After Token Merging (Bolya et al., 2023), but with a limit on what a merge may lose in place of a
fixed count: a plain photo sheds many tokens and a busy one few.
"""

from dataclasses import dataclass

from albumtool.backbone.int8.graph import Graph

_NEVER = 1e9


@dataclass(frozen=True)
class Tokens:
    """Two tensors of a graph."""

    values: str  # (tokens, width)
    sizes: str  # (tokens, 1): how many patches each stands for


def merge_alike(graph: Graph, tokens: Tokens, looks: str, importance: str, limit: float) -> Tokens:
    """Join each two tokens that are one another's cheapest partner, if they cost under `limit`.

    `looks` has a unit vector for each token, and `importance` (tokens, 1) a positive weight.
    """
    node = graph.node
    cost = _ward_cost(graph, looks, importance)
    partner = node("ArgMin", cost, axis=1, keepdims=0)
    own = node("Range", 0, node("Size", partner), 1)
    is_mutual = node("Equal", node("Gather", partner, partner), own)
    is_cheap = node("Less", node("ReduceMin", cost, axes=[1], keepdims=0), limit)
    partner = node("Where", node("And", is_mutual, is_cheap), partner, own)
    # A token that stays single is now its own partner, and its mean with itself changes nothing.
    first = node("Compress", own, node("LessOrEqual", own, partner), axis=0)
    second = node("Gather", partner, first)
    sizes = [node("Gather", tokens.sizes, rows) for rows in (first, second)]
    total = node("Add", *sizes)
    parts = [
        node("Mul", node("Gather", tokens.values, rows), node("Div", size, total))
        for rows, size in zip((first, second), sizes, strict=True)
    ]
    is_pair = node("Unsqueeze", node("Less", first, second), [1])
    return Tokens(node("Add", *parts), node("Where", is_pair, total, sizes[0]))


def _ward_cost(graph: Graph, looks: str, importance: str) -> str:
    """(tokens, tokens): the weighted squared error of replacing two tokens by their mean."""
    node = graph.node
    cosines = node("Gemm", looks, looks, transB=1)
    lightness = node("Div", 0.5, importance)
    cost = node(
        "Div", node("Sub", 1.0, cosines), node("Add", lightness, node("Transpose", lightness))
    )
    return node("Add", cost, node("Mul", node("EyeLike", cost), _NEVER))
