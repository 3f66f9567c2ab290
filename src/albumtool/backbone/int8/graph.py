"""Writing an ONNX graph one operator at a time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, TensorProto, helper

RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's own operators


class Graph:
    def __init__(self) -> None:
        self._model = helper.make_model(
            helper.make_graph([], "albumtool", [], []),
            ir_version=8,
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME, 1)],
        )
        self._graph = self._model.graph
        self._constants: list[bytes] = []

    def input(self, name: str, *shape: int | str) -> str:
        self._graph.input.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))
        return name

    def node(self, operator: str, *inputs: Any, domain: str = "", **attributes: Any) -> str:
        """Add an operator whose inputs are tensors' names or constants, and name its output."""
        output = f"{operator}{len(self._graph.node)}"
        names = []
        for place, source in enumerate(inputs):
            names.append(source if isinstance(source, str) else f"{output}.{place}")
            if not isinstance(source, str):
                constant = np.asarray(np.float32(source) if isinstance(source, float) else source)
                self._constants.append(_as_a_model(names[-1], constant))
        node = helper.make_node(operator, names, [output], domain=domain, **attributes)
        self._graph.node.append(node)
        return output

    def finish(self, **outputs: str) -> bytes:
        for name, source in outputs.items():
            self._graph.node.append(helper.make_node("Identity", [source], [name]))
            self._graph.output.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))
        return b"".join([self._model.SerializeToString(), *self._constants])


def _as_a_model(name: str, constant: NDArray[Any]) -> bytes:
    """Protobuf merges messages that follow each other, and writes small ones much sooner."""
    model, element = ModelProto(), helper.np_dtype_to_tensor_dtype(constant.dtype)
    model.graph.initializer.add(
        name=name, dims=constant.shape, data_type=element, raw_data=constant.tobytes()
    )
    return model.SerializeToString()
