import numpy as np
import pytest
from sklearn.metrics import average_precision_score
from support.command import make_album, run, run_json

from albumtool.events.model_file import load_model

pytestmark = pytest.mark.slow


def test_train_takes_the_ablations_and_names_a_skipped_photo(tmp_path):
    for number, label in enumerate(["Zoo", "Diwali"]):
        make_album(tmp_path / "set" / label / "a", 3, 3 * number)
    (tmp_path / "set/Zoo/a/cut.jpg").write_bytes(b"\xff\xd8\xff")
    flags = "--sample-size 4 --sampling uniform --no-positions --loss Focal --epochs 1".split()  # noqa: SIM905

    result = run_json("train", "set", "--out", "m", *flags, cwd=tmp_path)

    assert (result["out"], result["labels"], result["epochs"]) == ("m", ["Diwali", "Zoo"], 1)
    assert [file["path"][-7:] for file in result["skipped"]] == ["cut.jpg"]
    config = load_model(tmp_path / "m").config
    assert (config.sample_size, config.sampling, config.positions) == (4, "uniform", False)
    assert "--loss must be" in run("train", "set", "--out", "m", "--loss", "x", status=2).err


def test_evaluate_events_prints_what_its_json_lets_scikit_learn_recompute(shared):
    result = run_json("evaluate", "events", shared / "albums")
    lines = [
        line.split("\t") for line in run("evaluate", "events", shared / "albums").out.splitlines()
    ]

    truth = np.array([[x in row["labels"] for x in result["labels"]] for row in result["albums"]])
    for line, method in zip(lines, ("peta", "baseline"), strict=False):
        scores = np.array([row[method] for row in result["albums"]])
        expected = average_precision_score(truth[:, truth.any(0)], scores[:, truth.any(0)])
        assert result[method]["map"] == pytest.approx(expected)
        assert line[:3] == ["overall", method, f"{100 * expected:.2f}"]
    assert [line[1:3] for line in lines if line[0] == "class"][0] == ["Birthday", "2"]  # noqa: RUF015


def test_evaluate_ranking_reads_picks(shared):
    picks, rejects = shared / "albums/picks.csv", shared / "albums/rejects.csv"
    result = run_json("evaluate", "ranking", picks, "--rejects", rejects, "--refit-appeal")
    assert len(result["albums"]) == 6
    assert result["spearman"]["attention"] > result["spearman"]["confidence"]
    assert abs(result["spearman"]["chance"]) < 0.03
