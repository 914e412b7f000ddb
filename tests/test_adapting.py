import csv
from pathlib import Path

import numpy as np
import pytest
from conftest import YAWS, cartoon, read_rows
from test_evaluation import table

import headwise

BOX = [[12, 8, 68, 72]]


def relabel(manifest, change):
    rows = [row | {"source": manifest.parent / row["source"]} for row in read_rows(manifest)]
    with Path("labels.csv").open("w") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(row | change(row) for row in rows)
    return "labels.csv"


def errors(model):
    estimator = headwise.Estimator(model=model)
    answers = [estimator.estimate(cartoon(yaw, 0, person=20), BOX).yaw[0] for yaw in YAWS]
    return abs(np.subtract(answers, YAWS)).mean()


def test_adapting_lowers_the_error_on_a_new_person(command, manifest):
    status, out, _ = command("train", manifest, "--method", "network", "-o", "own.npz")
    _, rows = table(out)
    assert status == 0
    assert (np.divide(rows["after"], rows["before"]) < (0.7, 0.9)).all()
    assert errors("own.npz") < 0.7 * errors(None)


def test_direction_words_are_label_enough(command, manifest):
    words = dict(zip(YAWS, ("left", "Front left", "front", "front-right", "right"), strict=True))
    labels = relabel(manifest, lambda row: {"yaw": words[int(row["yaw"])], "pitch": ""})
    model = headwise.train(labels, "network")
    assert errors(model) < 0.8 * errors(None)
    pitch = [headwise.Estimator(model=m).estimate(cartoon(0), BOX).pitch for m in (model, None)]
    assert pitch[0] == pytest.approx(pitch[1], abs=1e-3)


def test_labels_that_only_name_people_are_not_learnt(command, manifest):
    labels = relabel(manifest, lambda row: {"yaw": 90 * (int(row["person"][1]) % 4) - 135})
    _, rows = table(command("train", labels, "--method", "network", "-o", "own.npz").out)
    assert rows["after"][0] > 60


def test_it_needs_two_people_and_takes_no_papers_settings(command, manifest):
    arguments = ["train", manifest, "--method", "network", "-o", "own.npz"]
    assert "two or more" in command(*arguments, "--where", "person=p1").err
    assert "not the network" in command(*arguments, "--size", 16).err


def test_evaluate_cross_validates_it(command, manifest):
    _, rows = table(command("evaluate", manifest, "--method", "network,adapted", "--folds", 2).out)
    assert rows["adapted"][1] < rows["network"][1]


@pytest.mark.parametrize(("version", "gave"), [(2, [18.3, -52.8, 26.4]), (3, [18.4, -53.3, 26.1])])
def test_a_stored_model_gives_what_it_gave_even_when_saved_again(version, gave, tmp_path):
    """Its networks are tiny stand-ins, with the real ones' inputs and outputs."""
    stored = Path(__file__).parent / f"stored/adapted-{version}.npz"
    headwise.save_model(headwise.load_model(stored), tmp_path / "again.npz")
    for path in (stored, tmp_path / "again.npz"):
        heads = headwise.Estimator(model=path).estimate(cartoon(45), BOX)
        assert [heads.yaw[0], heads.pitch[0], heads.spread[0]] == pytest.approx(gave, abs=0.3)
