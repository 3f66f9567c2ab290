"""Writing an ONNX graph one operator at a time.

It writes the file's bytes itself, since the `onnx` package takes as long to import as the whole
conversion takes. The field numbers are those of onnx.proto.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's own operators

_IR_VERSION, _OPERATOR_SETS = 8, {"": 17, RUNTIME: 1}
_ELEMENTS = {"float32": 1, "uint8": 2, "int8": 3, "int64": 7}
_FLOAT, _INT, _INTS = 1, 2, 7  # kinds of attribute

Message = list[bytes | memoryview]  # in pieces, which are joined once


class Graph:
    def __init__(self) -> None:
        self._fields = _field(2, "albumtool")
        self._nodes = 0

    def input(self, name: str, *shape: int | str) -> str:
        self._fields += _field(11, _float_tensor(name, shape))
        return name

    def node(self, operator: str, *inputs: Any, domain: str = "", **attributes: Any) -> str:
        """Add an operator whose inputs are tensors' names or constants, and name its output."""
        output = f"{operator}{self._nodes}"
        names = []
        for place, source in enumerate(inputs):
            names.append(source if isinstance(source, str) else f"{output}.{place}")
            if not isinstance(source, str):
                constant = np.float32(source) if isinstance(source, float) else source
                self._fields += _field(5, _constant(names[-1], np.asarray(constant)))
        self._add(operator, names, output, domain, attributes)
        return output

    def finish(self, **outputs: str) -> bytes:
        for name, source in outputs.items():
            self._add("Identity", [source], name, "", {})
            self._fields += _field(12, _float_tensor(name, None))
        sets = (_field(1, domain) + _field(2, each) for domain, each in _OPERATOR_SETS.items())
        return b"".join(_field(1, _IR_VERSION) + _field(7, self._fields) + _field(8, *sets))

    def _add(
        self, operator: str, inputs: list[str], output: str, domain: str, attributes: dict[str, Any]
    ) -> None:
        node = _field(1, *inputs) + _field(2, output) + _field(4, operator)
        node += _field(5, *map(_attribute, attributes, attributes.values())) + _field(7, domain)
        self._fields += _field(1, node)
        self._nodes += 1


def _attribute(name: str, value: float | list[int]) -> Message:
    if isinstance(value, float):
        four_bytes: Message = [_varint(2 << 3 | 5), np.array(value, "<f4").tobytes()]
        return _field(1, name) + four_bytes + _field(20, _FLOAT)
    if isinstance(value, int):
        return _field(1, name) + _field(3, value) + _field(20, _INT)
    return _field(1, name) + _field(8, *value) + _field(20, _INTS)


def _constant(name: str, array: NDArray[Any]) -> Message:
    header = _field(1, *array.shape) + _field(2, _ELEMENTS[array.dtype.name]) + _field(8, name)
    return header + _field(9, [array.ravel().view(np.uint8).data])


def _float_tensor(name: str, shape: tuple[int | str, ...] | None) -> Message:
    tensor = _field(1, _ELEMENTS["float32"])
    if shape is not None:
        sides = (_field(1 if isinstance(side, int) else 2, side) for side in shape)
        tensor += _field(2, _field(1, *sides))
    return _field(1, name) + _field(2, _field(1, tensor))


def _field(number: int, *values: int | str | Message) -> Message:
    """Protobuf's encoding of a field, repeated for each value."""
    pieces: Message = []
    for value in values:
        if isinstance(value, int):
            pieces += _varint(number << 3), _varint(value)
        else:
            content = [value.encode()] if isinstance(value, str) else value
            pieces += _varint(number << 3 | 2), _varint(sum(map(len, content))), *content
    return pieces


def _varint(number: int) -> bytes:
    rest, low = divmod(number % 2**64, 128)
    return bytes([low | 128]) + _varint(rest) if rest else bytes([low])
