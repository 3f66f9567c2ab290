from PIL import Image

from albumtool.photos.formats.identify import Format
from albumtool.photos.lineage import Saved, _is_made_from, _Misfit


def jpeg(width, step):
    return Saved(Image.new("RGB", (width, 300)), Format.JPEG, 1, {"qtables": {0: [step] * 64}}, 1)


def test_a_sharpened_enlargement_at_top_quality_is_not_its_originals_source():
    export, original = jpeg(550, 1), jpeg(500, 8)
    measured_on_a_photo = _Misfit(1.004, 2.94, 2.10), _Misfit(2.641, 3.08, 0.25)
    assert not _is_made_from(export, original, *measured_on_a_photo)
    assert _is_made_from(export, original, _Misfit(0.1, 2.94, 2.10), measured_on_a_photo[1])
