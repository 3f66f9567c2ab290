"""Which of a photo's patches have enough fine detail to hide the rounding of int8."""

import numpy as np

from albumtool.backbone.int8.graph import Graph
from albumtool.backbone.siglip import PATCH, TOKENS

_LEAST_DETAIL = 4.0  # root mean square of the second differences, in levels of 255


def smooth_and_rough(graph: Graph, patches: str) -> tuple[str, str]:
    """Two (rows, 1) lists that cover the patches. Neither is empty, so they may overlap.

    A gradient counts as smooth, however steep.
    """
    node = graph.node
    bends = np.diff(np.eye(PATCH, dtype=np.float32), 2, axis=0)
    squares = node("Reshape", patches, [TOKENS, 3, PATCH, PATCH])
    across, down = (
        node("ReduceSumSquare", node("MatMul", *factors), axes=[1, 2, 3], keepdims=0)
        for factors in ((squares, bends.T), (bends, squares))
    )
    detail = node("Add", across, down)
    limit = 2 * 3 * bends.size * (_LEAST_DETAIL / 127.5) ** 2
    is_smooth = node("LessOrEqual", detail, node("Max", node("ReduceMin", detail), limit))
    is_rough = node("GreaterOrEqual", detail, node("Min", node("ReduceMax", detail), limit))
    rows = np.arange(TOKENS)[:, None]
    return node("Compress", rows, is_smooth, axis=0), node("Compress", rows, is_rough, axis=0)
