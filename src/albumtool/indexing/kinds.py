"""The kinds of value in the cache. A name holds the versions of all that its values depend on."""

from albumtool.backbone.backbones import SIGLIP
from albumtool.backbone.embedder import PREPROCESSING_VERSION, Embedder, Precision, middle_kind
from albumtool.indexing.cache import ORIGINS
from albumtool.indexing.face_rows import FACES_VERSION
from albumtool.indexing.quality import QUALITY_VERSION
from albumtool.photos.header import HEADER_VERSION

DESCRIPTOR_VERSION = 1  # raise it when a visual word's descriptor changes

HEADER = f"header/{HEADER_VERSION}"
QUALITY = f"quality/{QUALITY_VERSION}/{PREPROCESSING_VERSION}"
SENTENCE = f"sentence/{SIGLIP.name}@{SIGLIP.revision}"
FACES = f"faces/{FACES_VERSION}/{PREPROCESSING_VERSION}"
FACE_GROUPS = "faces/groups"  # of an album; `cache prune` drops them
OUTLINE = "outline/1"
HOLDINGS = "holdings/1"
SAME_FRAME, RETAKE = "same-frame/2", "retake/1"  # of a pair of photos
DEVICE_TIMING = "device-timing/1"
TOWNS = "towns/1"
NOT_OF_A_PHOTO = (SENTENCE, ORIGINS, SAME_FRAME, RETAKE, DEVICE_TIMING, TOWNS)


def descriptors(word_kind: str) -> str:
    return f"words/{word_kind}/{DESCRIPTOR_VERSION}/{PREPROCESSING_VERSION}"


def current_kinds() -> list[str]:
    """SQLite globs for every kind that this code makes, from any backbone or kind of word."""
    precisions: list[Precision] = ["fp32", "fp16", "int8"]
    embeddings = [Embedder("*", precision=precision).kind for precision in precisions]
    embeddings += [*map(middle_kind, embeddings)]
    return [
        HEADER,
        QUALITY,
        FACES,
        OUTLINE,
        HOLDINGS,
        descriptors("*"),
        *embeddings,
        *NOT_OF_A_PHOTO,
    ]
