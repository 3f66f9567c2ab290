import json
import shutil

import pytest
from scipy.stats import spearmanr
from support.command import make_album

from albumtool import AlbumtoolError, Options, Progress, classify, rank, summarize
from albumtool.events.model_file import FORMAT_VERSION, load_model, save_model
from albumtool.training.evaluate_events import evaluate_events
from albumtool.training.evaluate_ranking import evaluate_ranking
from albumtool.training.events.recipe import Recipe
from albumtool.training.train import train

pytestmark = pytest.mark.slow

RESNET = "resnet50.a1_in1k"
QUICK = Recipe(epochs=1, sample_size=4)


class Log(Progress):
    def __init__(self, interrupt=None):
        self.tasks, self.warnings, self.interrupt = set(), [], interrupt

    def advance(self, task, done, total):
        self.tasks.add(task)
        if task == self.interrupt and done > 2:
            raise KeyboardInterrupt

    def warn(self, message):
        self.warnings.append(message)


@pytest.fixture
def dataset(tmp_path):
    """Three albums of three made-up photos, for each of two labels."""
    for number in range(6):
        make_album(tmp_path / "set" / ("Zoo", "Diwali")[number % 2] / f"a{number}", 3, 3 * number)
    return tmp_path / "set"


@pytest.mark.parametrize("backbone", [None, RESNET])
def test_trained_on_half_of_each_album_it_labels_the_other_halves(shared, tmp_path, backbone):
    for album in (shared / "albums").glob("*/*/"):
        for number, photo in enumerate(sorted(album.iterdir())):
            half = tmp_path / "ab"[number % 2] / album.parent.name / album.name
            half.mkdir(parents=True, exist_ok=True)
            shutil.copy(photo, half)
    log = Log()

    trained = train(tmp_path / "a", tmp_path / "m", recipe=Recipe(backbone=backbone), progress=log)

    assert (len(trained.training_albums), trained.validation) == (6, None)
    assert "too few albums to hold any back" in log.warnings[0]
    options = Options(model=trained.path)
    halves = sorted((tmp_path / "b").glob("*/*"))
    assert [classify(h, options=options).labels for h in halves] == [
        (h.parent.name,) for h in halves
    ]
    evaluation = evaluate_events(tmp_path / "b", options=options)
    assert (evaluation.peta.accuracy, evaluation.seen) == (1, 0)
    # Attention is still that of the shipped model, by and large, on photos not trained on.
    scores = [
        {photo.path: photo.score for half in halves for photo in rank(half, options=own).photos}
        for own in (Options(), options)
    ]
    assert spearmanr([*scores[0].values()], [scores[1][path] for path in scores[0]])[0] > 0.8
    assert summarize(halves[0], 3, options=options).event == halves[0].parent.name
    if backbone:
        assert load_model(trained.path).config.backbone == RESNET
        with pytest.raises(AlbumtoolError, match=f"is for the backbone {RESNET}, not resnet18"):
            train(
                tmp_path / "a", tmp_path / "n", recipe=Recipe(backbone="resnet18"), options=options
            )


def test_validation_is_by_album_and_evaluation_knows_what_was_trained_on(dataset, tmp_path):
    trained = train(dataset, tmp_path / "m", recipe=QUICK)
    assert sorted(album.parent.name for album in trained.validation_albums) == ["Diwali", "Zoo"]
    assert len({*trained.training_albums, *trained.validation_albums}) == 6
    options, log = Options(model=trained.path), Log()
    assert evaluate_events(dataset, options=options, progress=log).seen == 4
    assert "4 of the 6 albums are on both sides" in log.warnings[0]
    unseen = evaluate_events(dataset, unseen=True, options=options)
    assert tuple(row.album for row in unseen.albums) == trained.validation_albums


def test_names_and_layout_do_not_change_the_model(dataset, tmp_path):
    first = train(dataset, tmp_path / "m", recipe=QUICK).path.read_bytes()
    rows = ["album,label"]
    for number, album in enumerate(sorted(dataset.glob("*/*"), reverse=True)):
        album.rename(tmp_path / str(number))
        rows.append(f"{number},{album.parent.name}")
    (tmp_path / "albums.csv").write_text("\n".join(rows))
    assert train(tmp_path / "albums.csv", tmp_path / "m", recipe=QUICK).path.read_bytes() == first


def test_a_renamed_copy_counts_once_and_may_not_cross_the_split(dataset, tmp_path):
    shutil.copytree(dataset / "Zoo/a0", dataset / "Diwali/again")
    trained = train(dataset, tmp_path / "m", recipe=QUICK)
    assert len(trained.training_albums + trained.validation_albums) == 6
    (tmp_path / "held.txt").write_text("again\n")
    with pytest.raises(AlbumtoolError, match=r"both sides of the split.*same photos"):
        train(dataset, tmp_path / "m", validation=tmp_path / "held.txt", recipe=QUICK)


def test_an_interrupted_training_leaves_the_earlier_file_whole(dataset, tmp_path):
    save_model(load_model(), tmp_path / "m")
    before = (tmp_path / "m").read_bytes()
    with pytest.raises(KeyboardInterrupt):
        train(dataset, tmp_path / "m", recipe=QUICK, progress=Log(interrupt="Training"))
    assert (tmp_path / "m").read_bytes() == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["m", "set"]


def write(name, text):
    return lambda root: (root / name).write_text(text)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (write("../m", "my notes"), "exists and is not an albumtool model"),
        (lambda root: (root / "../m").mkdir(), "--out must name a file"),
        (lambda root: (root / "../m").symlink_to("elsewhere"), "is a link"),
        (lambda root: (root / "Zoo/z").symlink_to("gone"), "z is missing"),
        (lambda root: (root / "Zoo/z").mkdir(), "z holds no photo"),
        (lambda root: (root / "Easter").mkdir(), "label Easter has no album"),
        (lambda root: shutil.rmtree(root / "Zoo"), "every album to train on is Diwali"),
        (write("val.txt", "a0\na2\na4"), "label Zoo has no album to train on"),
        (write("train.txt", "a0\na9"), "line 2: there is no album 'a9'"),
        (write("event_type.json", '{"a": ["Zoo"], "b": ["Show"]}'), "a is missing, and 1 more"),
    ],
)
def test_bad_input_is_named_before_any_photo_is_read(dataset, tmp_path, spoil, cause):
    spoil(dataset)
    log = Log()
    with pytest.raises(AlbumtoolError, match=cause):
        train(dataset, tmp_path / "m", progress=log)
    assert not log.tasks


def test_a_damaged_or_newer_start_and_an_unwritable_output_are_named(dataset, tmp_path):
    save_model(load_model(), start := tmp_path / "start")
    whole = start.read_bytes()
    newer = whole.replace(rb"version\": %d" % FORMAT_VERSION, rb"version\": 9", 1)
    for content, cause in ((whole[:-9], "damaged"), (newer, "newer albumtool")):
        start.write_bytes(content)
        with pytest.raises(AlbumtoolError, match=cause):
            train(dataset, tmp_path / "m", options=Options(model=start))
    with pytest.raises(AlbumtoolError, match="cannot write the model"):
        train(dataset, tmp_path / "no/m")


def test_labels_that_the_model_lacks_are_named_and_not_scored(dataset):
    log = Log()
    result = evaluate_events(dataset, progress=log)
    assert [(row.label, row.albums) for row in result.peta.classes] == [("Zoo", 3)]
    assert "no label Diwali; 3 of the 6" in log.warnings[0]
    shutil.rmtree(dataset / "Zoo")
    with pytest.raises(AlbumtoolError, match="none of the data set's labels"):
        evaluate_events(dataset)


def test_ranking_on_ml_cufeds_layout_is_scipys_spearman_of_rank(tmp_path):
    importance, expected = {}, []
    for number, album in enumerate(["0_1@N00", "1_2@N00", "2_3@N00"]):
        ranked = rank(make_album(tmp_path / "images" / album, 6, 6 * number)).photos[:-1]
        scores = [2, 0.4, 0.4, 1, -2][:: 1 - 2 * (number % 2)]  # a tie; the sixth is not rated
        importance[album] = [
            ["id", f"{album}/{p.path.stem}", score] for p, score in zip(ranked, scores, strict=True)
        ]
        expected.append(spearmanr([photo.score for photo in ranked], scores)[0])
    (tmp_path / "image_importance.json").write_text(json.dumps(importance))
    (tmp_path / "event_type.json").write_text(json.dumps({a: ["Zoo"] for a in importance}))
    (tmp_path / "val_split.txt").write_text("0_1@N00\n1_2@N00\n")

    result = evaluate_ranking(tmp_path)

    assert [own.attention for _, own in result.albums] == pytest.approx(expected[:2])
    assert abs(result.mean.chance) < 0.15
