import pytest
from support.pictures import save_photo


@pytest.fixture
def add(tmp_path):
    """Adds a file to the album: a picture unlike the others, or else the given bytes."""
    seeds = iter(range(10_000))

    def add(name, content=None, **tags):
        if content is None:
            return save_photo(tmp_path / name, seed=next(seeds), size=(64, 48), **tags)
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return add
