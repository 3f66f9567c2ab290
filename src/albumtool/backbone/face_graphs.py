"""Rewriting OpenCV's two face models so that ONNX Runtime runs them, and quickly."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

Constants = dict[str, NDArray[Any]]


def in_floats(file: Path) -> bytes:
    """With float weights in place of block-wise bytes, and one input of any height and width."""
    model = onnx.load_from_string(file.read_bytes())
    graph = model.graph
    constants = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
    nodes: list[onnx.NodeProto] = []
    for node in graph.node:
        if node.op_type == "DequantizeLinear":
            constants[node.output[0]] = _dequantized(node, constants)
        elif node.op_type == "Reshape" and node.input[0] in constants:
            constants[node.output[0]] = constants[node.input[0]].reshape(constants[node.input[1]])
        else:
            nodes += _branchless(node, constants) if node.op_type == "PRelu" else [node]
    used = {name for node in nodes for name in node.input}
    floats = onnx.TensorProto.FLOAT
    plain = helper.make_graph(
        nodes,
        file.stem,
        [helper.make_tensor_value_info(graph.input[0].name, floats, [1, 3, "height", "width"])],
        [helper.make_tensor_value_info(each.name, floats, None) for each in graph.output],
        [numpy_helper.from_array(value, name) for name, value in constants.items() if name in used],
    )
    versions = {"ir_version": 10, "opset_imports": model.opset_import}
    return helper.make_model(plain, **versions).SerializeToString()


def _dequantized(node: onnx.NodeProto, constants: Constants) -> NDArray[np.float32]:
    levels, steps, zeros = (constants[name] for name in node.input)
    settings = {each.name: each.i for each in node.attribute}
    axis = settings["axis"]
    blocks = np.arange(levels.shape[axis]) // settings["block_size"]
    return (levels.astype(np.float32) - zeros.take(blocks, axis)) * steps.take(blocks, axis)


def _branchless(prelu: onnx.NodeProto, constants: Constants) -> list[onnx.NodeProto]:
    """a x + (1 - a) relu(x). ONNX Runtime's PRelu takes as long as all of SFace's convolutions."""
    (x, slope), (y,) = prelu.input, prelu.output
    constants[f"{y}.rest"] = 1 - constants[slope]
    return [
        helper.make_node("Relu", [x], [f"{y}.relu"]),
        helper.make_node("Mul", [x, slope], [f"{y}.line"]),
        helper.make_node("Mul", [f"{y}.relu", f"{y}.rest"], [f"{y}.bend"]),
        helper.make_node("Add", [f"{y}.line", f"{y}.bend"], [y]),
    ]
