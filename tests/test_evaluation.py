from pathlib import Path

import numpy as np
import pytest
from conftest import read_rows

from headwise.cli.demo import SAMPLE
from headwise.evaluation.bench import Bench
from headwise.evaluation.brown_tian import BOX_FAULTS, misboxed
from headwise.evaluation.scores import Scores
from headwise.methods import Recipe
from headwise.pose import Poses
from headwise.training.examples import Example
from headwise.training.folds import folds_by_person, folds_by_picture


def table(out, number=0):
    """A printed table's column names, and its rows by name."""
    block = [part for part in out.split("\n\n") if part.startswith("|")][number]
    header, _, *lines = ([c.strip() for c in line.split("|")[1:-1]] for line in block.splitlines())
    return header[1:], {
        name: [np.nan if c == "-" else float(c) for c in row] for name, *row in lines
    }


def example(yaw, person, image=None):
    return Example(image, np.array([0.0, 0, 16, 20]), "head", yaw, np.nan, np.nan, str(person))


def test_folds_keep_people_together_or_spread_each_pose():
    examples = [example(yaw, person) for person in range(6) for yaw in (0, 45) for _ in range(2)]
    assert folds_by_person(examples, 3).reshape(6, 4).tolist() == [[f] * 4 for f in (0, 1, 2) * 2]
    front = folds_by_picture(examples, 3)[[e.yaw == 0 for e in examples]]
    assert np.bincount(front).tolist() == [4, 4, 4]


def test_only_a_split_by_picture_rewards_remembering_people():
    rng = np.random.default_rng(0)
    examples = []
    for person in range(40):
        face = rng.integers(0, 256, (20, 16, 3), np.uint8)
        examples += [example(45 * (person // 5 % 2), person, face)] * 3
    recipe = Recipe("perceptron")
    assert Bench({}, examples, by_person=False).score(recipe).share_right() > 90
    assert Bench({}, examples).score(recipe).share_right() < 75


def test_a_window_is_right_at_its_ends_and_across_the_back():
    truth = np.array([15, 30, 45, -180.0])
    low = np.array([15, 15, 15, 165.0])
    answers = Poses(low + 7.5, 0 * low, 0 * low, 0 * low, low, low + 15)
    scores = Scores(answers, truth, 0 * truth, np.unique(truth), windowed=True)
    assert scores.right().tolist() == [True, True, False, True]
    assert scores.beyond_window().tolist() == [0, 0, 15, 0]


def test_box_faults_move_the_right_edges():
    nose, chin = BOX_FAULTS["width, nose side only"], BOX_FAULTS["height, chin side only"]
    assert misboxed(example(45, 0), nose, 0.25).box.tolist() == [0, 0, 20, 20]
    assert misboxed(example(-45, 0), nose, 0.25).box.tolist() == [-4, 0, 16, 20]
    assert misboxed(example(0, 0), chin, -0.2).box.tolist() == [0, 0, 16, 16]
    assert misboxed(example(0, 0), BOX_FAULTS["width and height"], 0.5).box.tolist() == [
        -4,
        -5,
        20,
        25,
    ]


def test_the_summary_is_printed_and_saved(command, manifest):
    status, out, _ = command("evaluate", manifest, "--method", "pixels,gabor-robust", "-o", "out")
    assert status == 0
    assert "120 heads, 5 folds by person (8)" in out
    rows = table(out)[1]
    assert rows["pixels"][:3] == [100, 22.5, 0]
    assert rows["gabor-robust"][:3] == [100, 0, 0]
    assert np.array_equal(list(table(out, 2)[1].values()), 24 * np.eye(5))
    assert read_rows("out/summary-1.csv")[0]["yaw error"] == "22.5"
    assert Path("out/summary-3.png").stat().st_size > 1000
    assert "exists" in command("evaluate", manifest, "-o", "out").err
    assert command("evaluate", manifest, "-o", "out", "--overwrite").status == 0
    assert not Path("out/summary-3.png").exists()


def test_the_shipped_network_is_the_default(command):
    right, yaw, pitch, facing, _ = table(command("evaluate", SAMPLE.with_suffix(".csv")).out)[1][
        "network"
    ]
    assert 0 < pitch < facing < 20
    assert yaw < 20


@pytest.mark.parametrize(
    ("study", "columns"),
    [
        ("tables", ["0-15", "15-30", "30-45", "45-60", "60-75", "75-90", "all"]),
        ("resolution", ["64", "32", "24", "16", "12", "8"]),
        ("poses", ["5", "3"]),
        ("boxes", ["-20", "-15", "-10", "-5", "+0", "+5", "+10", "+15", "+20"]),
        ("tilt", ["-30", "0", "30"]),
        ("lighting", ["room", "=dim"]),
    ],
)
def test_each_study_gives_its_table_and_plot(command, manifest, study, columns):
    arguments = ["--method", "gabor-robust", "--folds", 2, "--study", study, "-o", "out"]
    status, out, _ = command("evaluate", manifest, *arguments)
    names, rows = table(out)
    assert (status, names) == (0, columns)
    assert np.nanmax(list(rows.values())) == 100
    assert Path(f"out/{study}-1.png").stat().st_size > 1000
    assert ",=" not in Path(f"out/{study}-1.csv").read_text()


def test_transfer_trains_on_one_set_and_tests_on_the_other(command, manifest):
    lines = [f"{manifest.parent}/0_{y}_0.png,{-y},12,8,68,72" for y in (-90, 90)]
    Path("mislabelled.csv").write_text("\n".join(["source,yaw,x1,y1,x2,y2", *lines]))
    out = command("evaluate", manifest, "--method", "gabor-robust", "--test", "mislabelled.csv").out
    assert table(out)[1]["gabor-robust"][:2] == [0, 180]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--method magic", "expected one of segments"),
        ("--method pixels --folds 9", "9 folds need as many people, and there are 8"),
        ("--method pixels --size 2", "size is 2"),
        ("--size 16", "cannot change a finished model"),
        ("--study glasses", "needs a column named glasses"),
        ("--study transfer", "add --test"),
        ("--where hat=red", "expected COLUMN=VALUE"),
        ("--where person=nobody", "no row meets"),
        ("--study tables --max-tilt 0", "needs tilted heads"),
    ],
)
def test_an_impossible_request_says_why(command, manifest, arguments, message):
    status, _, err = command("evaluate", manifest, *arguments.split())
    assert status == 2
    assert message in err
