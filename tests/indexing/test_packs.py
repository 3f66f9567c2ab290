import random
from itertools import pairwise

from albumtool.indexing import packs
from albumtool.indexing.array_file import ArrayFile
from albumtool.indexing.packs import Pack


def test_a_pack_gives_any_keys_values_in_their_order(tmp_path, monkeypatch):
    monkeypatch.setenv("ALBUMTOOL_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(packs, "FEW", 3)
    rng = random.Random(0)
    values = {str(number): rng.randbytes(rng.randrange(4)) for number in range(30)}
    held = set()
    for _ in range(200):
        keys = [key for key in values if rng.random() < 0.7][: rng.randrange(30)]
        keys += rng.choices([*values], k=rng.randrange(3))
        pack = Pack(ArrayFile("test"))
        lacking = pack.lacking(keys)
        held.add(len(keys) - len(lacking))
        _, data, starts = pack.packed(keys, {key: values[key] for key in lacking})
        assert [data[a:b].tobytes() for a, b in pairwise(starts)] == [*map(values.get, keys)]
    assert max(held) > 10
