"""Writing an ONNX graph one operator at a time."""

from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's own operators


class Graph:
    def __init__(self) -> None:
        self._model = helper.make_model(
            helper.make_graph([], "albumtool", [], []),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME, 1)],
            ir_version=8,
        )

    def input(self, name: str, *shape: int | str) -> str:
        self._model.graph.input.append(
            helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)
        )
        return name

    def node(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Add an operator whose inputs are tensors' names or constants, and name its output."""
        graph = self._model.graph
        output = f"{operator}{len(graph.node)}"
        names = []
        for place, source in enumerate(inputs):
            names.append(source if isinstance(source, str) else f"{output}.{place}")
            if not isinstance(source, str):
                constant = np.float32(source) if isinstance(source, float) else source
                graph.initializer.append(numpy_helper.from_array(np.asarray(constant), names[-1]))
        graph.node.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def finish(self, **outputs: str) -> bytes:
        graph = self._model.graph
        for name, source in outputs.items():
            graph.node.append(helper.make_node("Identity", [source], [name]))
            graph.output.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))
        return self._model.SerializeToString()
