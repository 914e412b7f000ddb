import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import YAWS, cartoon, read_rows, write_video
from PIL import Image
from scipy import stats
from scipy.io import savemat

import headwise
from headwise.methods import METHODS
from headwise.pose.classifiers import NaiveBayes
from headwise.training.labels import read_labels

BOX = [[12, 8, 68, 72]]
FIXTURES = Path(__file__).parent / "stored"
EXAMPLES = Path(__file__).parent.parent / "examples"


def edited(manifest, tmp_path, edit):
    header, *lines = manifest.read_text().splitlines()
    header, *lines = edit([header, *(f"{manifest.parent}/{line}" for line in lines)])
    (tmp_path / "edited.csv").write_text("\n".join([header, *lines]))
    return tmp_path / "edited.csv"


@pytest.mark.parametrize(
    "options",
    [
        *METHODS,
        "gabor-robust --error squared",
        "gabor-robust --error lorentzian",
        "hybrid --grabcut --size 12",
    ],
)
def test_each_method_learns_and_reads_a_new_person(command, manifest, options):
    assert command("train", manifest, "-o", "model", "--method", *options.split()).status == 0
    estimator = headwise.Estimator(model="model")
    for yaw, pitch in zip(YAWS, (30, -30, 0, 30, -30), strict=True):
        head = estimator.estimate(cartoon(yaw, pitch, person=99), BOX)
        assert head.yaw_low[0] <= yaw <= head.yaw_high[0]
        assert (head.yaw_high - head.yaw_low, head.yaw) == (45, (head.yaw_low + head.yaw_high) / 2)
        assert (head.pitch[0], np.isnan(head.roll[0])) == (pitch, True)
        assert 22.5 <= head.spread[0] < 45
    assert len(estimator.estimate(cartoon(0), [])) == 0


def test_naive_bayes_is_the_gaussian_likelihood_and_hybrid_the_product():
    rng = np.random.default_rng(0)
    means, variances = rng.normal(size=(4, 2, 3, 3)), rng.uniform(0.5, 2, (4, 2, 3, 3))
    seen = rng.normal(size=(5, 2, 3, 3))
    costs = NaiveBayes(means, variances, np.log(variances).sum(axis=(1, 2, 3)) / 2).costs(seen)
    planes = stats.norm.pdf(seen[:, None], means, np.sqrt(variances)).prod(axis=(3, 4))
    assert np.ptp(costs + np.log(planes[..., 0] * planes[..., 1])) < 1e-9


def test_direction_words_and_crops_are_enough(command, tmp_path):
    lines = ["source;Yaw"]
    for person in range(4):
        for word, yaw in (("Left", -90), ("front", 0), ("right", 90)):
            Image.fromarray(cartoon(yaw, 0, person)).save(f"{word}{person}.png")
            lines.append(f"{word}{person}.png;{word}")
    Path("words.csv").write_text("\n".join(lines))
    command("train", "words.csv", "--crops", "--method", "perceptron", "-o", "m.npz")
    arguments = ["Left0.png", "--crops", "--model", "m.npz", "-o", "out.csv", "--annotate", "a.png"]
    assert command("run", *arguments).status == 0
    (row,) = read_rows("out.csv")
    assert [row[name] for name in ("direction", "pitch", "roll")] == ["left", "", ""]


def test_a_perceptron_can_have_two_poses(manifest, tmp_path):
    two = edited(manifest, tmp_path, lambda ls: [ls[0], *(x for x in ls if "45_0.png" in x)])
    estimator = headwise.Estimator(model=headwise.train(two, "perceptron"))
    assert [estimator.estimate(cartoon(yaw, 0, 99), BOX).yaw[0] for yaw in (-45, 45)] == [-45, 45]
    assert np.isnan(estimator.estimate(cartoon(45), BOX).pitch).all()


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (
            lambda ls: [*ls, ls[1].replace(",-90,-30,", ",20,-30,")],
            "the pose yaw 20, pitch -30: 1 ",
        ),
        (lambda ls: [*ls, ls[1].replace(",-90,-30,", ",-90,,")], "1 of 121 rows have no pitch"),
        (lambda ls: [*ls, ls[1].replace(",-90,-30,", ",nan,0,")], "line 122: yaw is nan"),
        (lambda ls: [*ls, ls[1].replace(",-90,-30,", ",up,0,")], "line 122: yaw is 'up'"),
        (lambda ls: [ls[0], *(x for x in ls if "_0_0.png" in x)], "two different yaws"),
        (lambda ls: [*ls, "gone.png,0,0"], "gone.png: no such file"),
        (lambda ls: ls[:1], "has no rows"),
    ],
)
def test_a_bad_manifest_names_its_fault(command, manifest, tmp_path, edit, message):
    status, _, err = command(
        "train", edited(manifest, tmp_path, edit), "--method", "pixels", "-o", "m"
    )
    assert status != 0
    assert message in err
    assert not Path("m").exists()


def test_training_overwrites_no_input(command, manifest):
    for target in (manifest, manifest.with_name("0_0_0.png")):
        result = command("train", manifest, "--method", "pixels", "-o", target, "--overwrite")
        assert "is an input" in result.err


def test_pointing04_names_are_labels(tmp_path):
    (tmp_path / "Person07").mkdir()
    (tmp_path / "Person07/person07249-15+45.jpg").touch()
    (label,) = read_labels(tmp_path)
    assert (label.yaw, label.pitch, label.columns["person"], label.box) == (-45, -15, "07", None)


def test_an_aflw2000_folder_is_read_by_its_protocol(tmp_path):
    points = np.array([[10, 50], [30, 80], [0, 0]])
    for name, yaw in (("image00002.mat", 30), ("image00004.mat", 120)):
        savemat(tmp_path / name, {"Pose_Para": np.radians([[0, yaw, 0]]), "pt3d_68": points})
    (label,) = read_labels(tmp_path)
    assert (label.yaw, label.kind) == (pytest.approx(-30), "face")
    assert label.box.tolist() == [10, 20, 50, 80]


def test_a_window_narrows_the_poses_that_compete(manifest):
    model = headwise.train(manifest, "gabor-robust")
    boxes = np.array(BOX * 3, float)
    poses = model.estimate(
        cartoon(90), boxes, within=(np.array([-90, -50, 10]), np.array([90, -10, 20]))
    )
    assert poses.yaw.tolist() == [90, -45, 0]


@pytest.mark.parametrize("method", ["hybrid", "gabor-robust", "perceptron"])
def test_models_of_format_1_still_open(method):
    estimator = headwise.Estimator(model=FIXTURES / f"{method}-1.npz")
    for yaw in YAWS:
        head = estimator.estimate(cartoon(yaw, 0, 99), BOX)
        assert head.yaw_low[0] <= yaw <= head.yaw_high[0]


def test_damaged_models_are_named_as_such(tmp_path):
    path, whole = tmp_path / "m.npz", (FIXTURES / "hybrid-1.npz").read_bytes()
    with np.load(FIXTURES / "hybrid-1.npz") as stored:
        arrays = dict(stored)
    header = json.loads(arrays["header"].item())
    for changes, message in [
        ({"header": json.dumps(header | {"format_version": 4})}, "format version 4.*upgrade"),
        ({"header": np.array([print], object)}, "damaged"),
        ({"header": json.dumps(header | {"recipe": {"method": "hybrid", "size": 9}})}, "damaged"),
        ({"poses": arrays["poses"][1:]}, "damaged"),
        ({"face.variances": 0 * arrays["face.variances"]}, "damaged"),
    ]:
        np.savez(path, **arrays | changes)
        with pytest.raises(headwise.UnreadableError, match=f"m.npz: .*{message}"):
            headwise.load_model(path)
    middle = len(whole) // 2
    for content in (whole[:middle], whole[:middle] + b"spoilt" + whole[middle + 6 :], b""):
        path.write_bytes(content)
        with pytest.raises(headwise.UnreadableError, match="m.npz: damaged"):
            headwise.load_model(path)


def test_show_draws_models_and_abstractions(command, manifest):
    assert command("show", FIXTURES / "hybrid-1.npz", "-o", "model.png").status == 0
    assert command("show", FIXTURES / "perceptron-1.npz", "-o", "units.png").status == 0
    assert (
        command("show", manifest.with_name("0_90_0.png"), "--crops", "-o", "head.png").status == 0
    )
    with Image.open("model.png") as sheet:
        left, right = (np.asarray(sheet)[22:118, x : x + 96, 0].astype(int) for x in (190, 590))
    # The mean images of opposite profiles are mirror images, not copies.
    assert np.abs(left - right[:, ::-1]).mean() < np.abs(left - right).mean() / 2
    with Image.open("head.png") as sheet:
        assert sheet.size == (290, 1122)


def test_a_videos_yaw_can_be_plotted(command, manifest):
    write_video("turn.mp4", [cartoon(yaw) for yaw in YAWS])
    arguments = ["--crops", "--model", FIXTURES / "gabor-robust-1.npz", "--plot", "yaw.png"]
    assert command("run", "turn.mp4", *arguments).status == 0
    with Image.open("yaw.png") as plot:
        assert (np.asarray(plot)[..., :3] == (31, 119, 180)).all(axis=2).sum() > 300
    assert (
        "takes one video" in command("run", manifest.with_name("0_0_0.png"), "--plot", "b.png").err
    )


def test_the_coarse_to_fine_example(data):
    photo = data / "london/neutral_left_3quarter/001_02.jpg"
    arguments = [EXAMPLES / "coarse_to_fine.py", data / "london/faces.csv", photo]
    out = subprocess.check_output([sys.executable, *arguments], text=True)
    (truth,) = (r["yaw"] for r in read_rows(arguments[1]) if photo.as_posix().endswith(r["source"]))
    assert out.endswith(f": yaw {truth}\n")


@pytest.mark.parametrize(
    ("paper", "clip"), [("puri-lall", "one-turning"), ("brown-tian", "walking")]
)
def test_the_pipelines_example(data, manifest, tmp_path, paper, clip):
    arguments = [paper, manifest, data / f"clips/{clip}.mp4", tmp_path / "yaw.png"]
    subprocess.run([sys.executable, EXAMPLES / "paper_pipelines.py", *arguments], check=True)
    with Image.open(tmp_path / "yaw.png") as plot:
        assert (np.asarray(plot)[..., :3] == (31, 119, 180)).all(axis=2).any()
