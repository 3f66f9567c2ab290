import pickle
from dataclasses import fields

import pytest

from albumtool.photos.photo import Photo, Video


@pytest.mark.parametrize("kind", [Photo, Video])
def test_every_field_reaches_another_process(kind):
    photo = kind(**{field.name: f"its {field.name}" for field in fields(kind)})
    assert pickle.loads(pickle.dumps(photo)) == photo
