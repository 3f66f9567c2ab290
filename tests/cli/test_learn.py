"""`learn` and `evaluate summaries`, through the installed command."""

import shutil

import numpy as np
import pytest
from support.command import make_album, run, run_json
from support.vectors import album

import albumtool
from albumtool.album.loader import AlbumLoader
from albumtool.album.options import DEFAULTS
from albumtool.errors import AlbumtoolError
from albumtool.progress import SILENT
from albumtool.summary.mixture import load_mixture
from albumtool.training.datasets.references import Refitter, read_references
from albumtool.training.summaries.large_margin import Settings

pytestmark = pytest.mark.slow

QUICK = ("--passes", 2)


@pytest.fixture(scope="module")
def albums(tmp_path_factory):
    """Two albums of photos, each with three favourites, which `picks.csv` also lists."""
    root = tmp_path_factory.mktemp("albums")
    lines = ["Our picks;;", "Album;Picker;Photo"]
    for name, seed in (("lake", 0), ("town", 8)):
        make_album(root / name, 8, seed)
        (root / name / "Favourites").mkdir()
        for photo in ("p01.jpg", "p04.jpg", "p07.jpg"):
            shutil.copy(root / name / photo, root / name / "Favourites")
            lines.append(f"{name};Ann;{photo}")
    (root / "picks.csv").write_text("\r\n".join(lines), "utf-8-sig")
    return root


@pytest.fixture
def embedded(tmp_path):
    """Three albums as embeddings. Four pickers cover the scenes; in `a` a fifth takes just one."""
    lines = ["album,picker,photo"]
    for seed, name in enumerate("abc"):
        signals, scene = album(40, seed, scenes=5, dimensions=768)
        np.savez(tmp_path / name, embeddings=signals.embeddings, seconds=signals.seconds)
        for picker in range(4):
            rows = [np.flatnonzero(scene == one).take(picker // 2, mode="wrap") for one in range(5)]
            lines += [f"{name},{picker},{row}" for row in rows]
        if name == "a":
            rows = np.flatnonzero(scene == np.bincount(scene).argmax())[-5:]
            lines += [f"a,lazy,{row}" for row in rows]
    (tmp_path / "picks.csv").write_text("\n".join(lines))
    return tmp_path / "picks.csv"


def test_a_csv_and_favourites_teach_the_same_mixture_which_summarize_uses(albums, tmp_path):
    out = tmp_path / "mine.json"
    from_csv = run_json("learn", albums / "picks.csv", "--out", out, *QUICK)
    assert from_csv["albums"] == ["lake", "town"] and from_csv["skipped"] == []
    assert load_mixture(out).weights == pytest.approx(from_csv["components"], abs=1e-5)
    lines = run("learn", albums, "--out", out, *QUICK).out.splitlines()  # replaces its own file
    assert [line.split("\t")[0] for line in lines] == list(from_csv["components"])
    gains = [
        [
            pick["gain"]
            for pick in run_json("summarize", albums / "lake", "--k", 3, *more)["summary"]
        ]
        for more in ((), ("--mixture", out))
    ]
    assert gains[0] != gains[1] and sum(gains[1]) == pytest.approx(1, abs=0.2)


def test_a_mixture_learned_with_visual_words_summarizes(tmp_path):
    lake = make_album(tmp_path / "lake", 3)
    (tmp_path / "picks.csv").write_text("album,photo\nlake,p01.jpg")
    settings = Settings(passes=1, components=100)
    learned = albumtool.learn(tmp_path / "picks.csv", tmp_path / "m", settings=settings, words=True)
    assert learned.mixture.word_kinds
    assert len(albumtool.summarize(lake, 2, mixture=learned.path).picks) == 2


def test_learn_prunes_a_poor_reference_and_says_so(embedded, tmp_path):
    done = run("learn", embedded, "--out", tmp_path / "m.json", "--loss", "V-ROUGE", *QUICK)
    assert "a: dropped 1 of 5 references" in done.err
    training = load_mixture(tmp_path / "m.json").training
    assert (training["references"], training["loss"]) == (12, "v-rouge")


def test_evaluate_lists_every_loss_and_baseline(embedded):
    result = run_json("evaluate", "summaries", embedded, "--quick", "--passes", 1)
    kinds = [method["kind"] for method in result["methods"]]
    assert kinds == ["mixture"] * 5 + ["baseline"] * 6 + ["bound"]
    rouges = {method["method"]: method["v_rouge"] for method in result["methods"]}
    assert max(rouges, key=rouges.get) == "greedy upper bound" and rouges["facility location"] > 0.3
    assert result["albums"] == ["a", "b", "c"] and abs(result["ranking"]) < 0.5


def test_evaluate_counts_rejected_picks_in_a_pipe(albums):
    rows = [f"lake,P0{number}.JPG,3" for number in range(1, 9)]
    (albums / "rejects.csv").write_text("\n".join(["album,photo,votes", *rows]))
    arguments = "--rejects", albums / "rejects.csv", "--quick", "--loss", "overlap", *QUICK
    lines = run("evaluate", "summaries", albums / "picks.csv", *arguments).out.splitlines()
    assert len(lines) == 9 and {line.split("\t")[3] for line in lines} == {"3"}


def test_refitted_signals_owe_nothing_to_the_held_out_albums_picks(embedded):
    def appeal_without_a():
        with AlbumLoader(DEFAULTS, SILENT) as loader:
            albums = read_references(embedded, None, loader)
            refitter = Refitter(albums, loader.model())
        examples = [one.example for one in albums]
        return [
            np.concatenate([one.signals.appeal for one in refitter.refitted(examples, held_out)])
            for held_out in (0, 1)
        ]

    before = appeal_without_a()
    embedded.write_text(embedded.read_text() + "".join(f"\na,new,{row}" for row in range(5)))
    after = appeal_without_a()
    assert np.array_equal(before[0], after[0]) and not np.allclose(before[1], after[1])


def test_a_missing_photo_is_named_with_its_line(albums, tmp_path):
    (albums / "typo.csv").write_text("album,picker,photo\nlake,1,p01.jpg\nlake,1,p99.jpg\n")
    done = run("learn", albums / "typo.csv", "--out", tmp_path / "m.json", status=1)
    assert "typo.csv, line 3" in done.err and "p99.jpg" in done.err
    assert not list(tmp_path.iterdir())


def test_a_damaged_mixture_stops_summarize_with_the_cause(albums, tmp_path):
    (tmp_path / "cut.json").write_text('{"format": "albumtool-mixture",\n "vers')
    done = run("summarize", albums / "lake", "--mixture", tmp_path / "cut.json", status=1)
    assert "cut.json: line 2 is not valid JSON" in done.err


def test_learn_never_overwrites_another_file(embedded):
    before = embedded.read_bytes()
    assert "is not a mixture file" in run("learn", embedded, "--out", embedded, status=2).err
    assert embedded.read_bytes() == before


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda csv: csv.write_text("album,photo\na,1\na,40"), "line 3: a.npz has no photo '40'"),
        (lambda csv: csv.write_text("album,photo\na,1\nz,1"), "line 3: there is no z.npz"),
        (lambda csv: csv.with_name("b.npz").write_bytes(b"PK"), "cannot read embeddings from"),
        (lambda csv: np.savez(csv.with_name("b"), embeddings=[{}]), "cannot read embeddings from"),
        (lambda csv: np.savez(csv.with_name("b"), embeddings=np.eye(40)), "rows of 768 numbers"),
        (
            lambda csv: csv.write_text("album,photo\n" + "\n".join(f"a,{n}" for n in range(40))),
            "every photo is picked",
        ),
    ],
)
def test_unusable_stored_albums_get_their_cause(embedded, tmp_path, spoil, cause):
    spoil(embedded)
    with pytest.raises(AlbumtoolError, match=cause):
        albumtool.learn(embedded, tmp_path / "m.json")


def test_wrong_arguments_get_their_cause(embedded, tmp_path):
    with pytest.raises(AlbumtoolError, match="cannot write"):
        albumtool.learn(embedded, tmp_path / "no" / "m.json")
    with pytest.raises(AlbumtoolError, match="given twice"):
        albumtool.evaluate_summaries([embedded, embedded])
    with pytest.raises(AlbumtoolError, match="needs photos"):
        albumtool.learn(embedded, tmp_path / "m.json", words=True)
    embedded.write_text("album,photo\na,1")
    with pytest.raises(AlbumtoolError, match="two albums or more"):
        albumtool.evaluate_summaries(embedded)
