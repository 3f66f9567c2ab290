"""Faces as a feature, and going on without them if their models cannot be had."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from albumtool.backbone.backbones import SIGLIP
from albumtool.backbone.face_models import FaceModels
from albumtool.backbone.face_weights import NoFaceModels, face_weights
from albumtool.indexing import kinds
from albumtool.indexing.face_rows import ROW_WIDTH, measure_faces
from albumtool.indexing.features import Feature, Picture
from albumtool.progress import SILENT, Progress


@dataclass(eq=False)
class FaceFinder:
    """The models load when the first photo needs them."""

    weights: Path | None
    insists: bool = True  # fail, rather than go on without
    progress: Progress = SILENT
    _files: tuple[Path, Path] | None = field(default=None, init=False)
    _gave_up: bool = field(default=False, init=False)

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        """Another process is given one only if the models can be had, so there it insists."""
        return type(self), (self.weights and self.weights.absolute(),)

    def feature(self, is_optional: bool = False) -> Feature:
        return Feature(
            "faces",
            kinds.FACES,
            SIGLIP.side,
            self._measure,
            np.float16,
            ROW_WIDTH,
            is_optional,
            self.get_ready,
        )

    def get_ready(self) -> bool:
        if not (self._files or self._gave_up):
            try:
                self._files = face_weights(self.weights, self.progress, self.insists)
            except NoFaceModels as error:
                if self.insists:
                    raise
                self.progress.warn(f"going on without faces: {error}")
                self._gave_up = True
        return not self._gave_up

    def _measure(self, picture: Picture) -> NDArray[np.float16]:
        assert self._files
        return measure_faces(FaceModels(*self._files), picture.image, picture.detailed)
