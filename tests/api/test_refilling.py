import numpy as np
import pytest
from PIL import Image
from support import planted
from support.pictures import save_photo

import albumtool

pytestmark = pytest.mark.slow


def test_a_deleted_pick_gives_way_to_its_moment_and_the_rest_keep_their_reasons(shared, tmp_path):
    """Each moment is two different shots of one subject, half a minute apart."""
    sources, album = sorted(shared.glob("albums/*/*/*.jpg")), tmp_path / "album"
    moments = {"cars": (257, 258), "mice": (259, 261), "dog": (260,), "hat": (262,)}
    moments |= {f"dull{at}": (at,) for at in (256, 268, 274, 275, 279, 284)}
    for hour, (name, shots) in enumerate(moments.items(), 10):
        for number, at in enumerate(shots):
            photo, taken = Image.open(sources[at]), f"2024-05-01T{hour}:00:{30 * number:02}"
            save_photo(album / f"{name}-{number}.jpg", photo.convert("RGB"), taken=taken)
    [again] = planted.burst(Image.open(sources[262]), np.random.default_rng(0), 1)
    save_photo(album / "hat-1.jpg", again, taken="2024-05-01T13:00:01")

    first = albumtool.summarize(
        album, 4, out=tmp_path / "best", keep="mice-0.jpg", exclude="mice-1.jpg"
    ).picks
    [deleted] = [pick for pick in first if pick.path.name.startswith("mice")]
    deleted.copy.unlink()
    second = albumtool.summarize(album, out=tmp_path / "best", refill=True).picks
    expected = {pick.path.name: pick.reasons for pick in first if pick is not deleted}
    assert any("Best of 2 similar shots" in each for each in expected.values())
    reasons = {pick.path.name: pick.reasons for pick in second}
    assert reasons.pop("mice-1.jpg") and reasons == expected
