"""YuNet, which finds faces (Wu et al., 2023), and SFace, which tells them apart (Zhong et al.,
2021). Both run on the CPU, and may be called from many threads."""

import threading
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from albumtool.backbone.runtime import converted, session_of
from albumtool.progress import SILENT

FACE_SIDE = 112
_GRAPH_VERSION = 1
_LOADING = threading.Lock()
_LEAST_SCORE, _MOST_OVERLAP = 0.7, 0.3
_STRIDES = (8, 16, 32)
# Where SFace expects the eyes, the nose and the corners of the mouth, as x + y i.
_TEMPLATE = np.array([38.3 + 51.7j, 73.5 + 51.5j, 56.0 + 71.7j, 41.5 + 92.4j, 70.7 + 92.2j])


class FaceModels:
    def __init__(self, yunet: Path, sface: Path) -> None:
        with _LOADING:
            self._yunet, self._sface = _session("yunet", yunet), _session("sface", sface)

    def detect(self, image: Image.Image) -> NDArray[np.float32]:
        """(faces, 15): left, top, width, height and five landmarks in pixels, and the score."""
        height, width = (-(-side // 32) * 32 for side in image.size[::-1])
        padded = np.zeros((1, 3, height, width), np.float32)
        padded[0, ::-1, : image.height, : image.width] = np.asarray(image).transpose(2, 0, 1)  # BGR
        heads = self._yunet.run(None, {"input": padded})
        found = [np.zeros((0, 15))]
        for level, stride in enumerate(_STRIDES):
            is_face, is_object, boxes, marks = (head[0] for head in heads[level::3])
            scores = np.sqrt(is_face * is_object)
            if not len(cells := np.flatnonzero(scores >= _LEAST_SCORE)):
                continue
            corners = np.column_stack(divmod(cells, width // stride)[::-1])
            sizes = np.exp(boxes[cells, 2:])
            places = (
                corners + boxes[cells, :2] - sizes / 2,
                sizes,
                marks[cells] + np.tile(corners, 5),
            )
            found.append(np.hstack([np.hstack(places) * stride, scores[cells]]))
        return _without_overlaps(np.vstack(found).astype(np.float32))

    def vector(self, face: Image.Image) -> NDArray[np.float32]:
        """128 numbers of unit length, for a face that is `aligned`."""
        pixels = np.asarray(face, np.float32).transpose(2, 0, 1)[None]
        vector = self._sface.run(None, {"data": pixels})[0][0]
        return vector / max(float(np.linalg.norm(vector)), 1e-12)


def aligned(image: Image.Image, landmarks: NDArray[np.float32]) -> Image.Image:
    """The face turned and scaled so that its five landmarks, in pixels, lie where SFace expects."""
    points = landmarks[::2] + 1j * landmarks[1::2]
    template = _TEMPLATE - _TEMPLATE.mean()
    # The inverse of the least-squares map from the picture to the template.
    own = points - points.mean()
    step = np.vdot(own, own).real / (np.vdot(own, template) or 1)
    origin = points.mean() - step * (_TEMPLATE.mean() + 0.5 + 0.5j) + 0.5 + 0.5j
    # A large face is sampled finely and then averaged, or its detail would become noise.
    fineness = int(np.clip(abs(step) + 0.5, 1, 3))
    step /= fineness
    matrix = step.real, -step.imag, origin.real, step.imag, step.real, origin.imag
    size = (FACE_SIDE * fineness,) * 2
    face = image.transform(size, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR)
    return face.reduce(fineness)


def _without_overlaps(faces: NDArray[np.float32]) -> NDArray[np.float32]:
    faces = faces[np.argsort(-faces[:, -1], kind="stable")]
    starts, ends, areas = faces[:, :2], faces[:, :2] + faces[:, 2:4], faces[:, 2:4].prod(axis=1)
    stays = np.ones(len(faces), bool)
    for best in range(len(faces)):
        if stays[best]:
            sides = np.minimum(ends, ends[best]) - np.maximum(starts, starts[best])
            shared = sides.clip(0).prod(axis=1)
            stays[best + 1 :] &= (shared <= _MOST_OVERLAP * (areas + areas[best] - shared))[
                best + 1 :
            ]
    return faces[stays]


@cache
def _session(name: str, file: Path) -> Any:
    return session_of(converted(name, _GRAPH_VERSION, partial(_in_floats, file), SILENT))


def _in_floats(file: Path) -> bytes:
    from albumtool.backbone.face_graphs import in_floats  # only a first run needs onnx

    return in_floats(file)
