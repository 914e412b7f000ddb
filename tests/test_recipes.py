"""These need the recipes extra."""

import sys

import numpy as np
import pytest

pytestmark = pytest.mark.filterwarnings("ignore")
torch = pytest.importorskip("torch")
pytest.importorskip("onnx")

from headwise.angles import angles_to_rotation, rotation_to_angles  # noqa: E402
from headwise.finding.proposer import read_maps  # noqa: E402
from headwise.pose.views import wide_views  # noqa: E402
from headwise.runtime import ONE_THREAD, SHIPPED  # noqa: E402
from recipes import (  # noqa: E402
    export,
    finder_batches,
    gpu_loop,
    loop,
    networks,
    optimiser,
    pose,
    relabel,
    thaw,
)


def test_a_resumed_run_ends_where_an_unbroken_one_does(tmp_path, monkeypatch):
    monkeypatch.setattr(torch.nn.Module, "compile", lambda *_, **__: None)

    def run(name, pause_at=None):
        torch.manual_seed(0)
        network = networks.CropNetwork(64, 8)

        def loss(rng):
            outputs = network(torch.rand(4, 3, 64, 64) * rng.random())
            return pose.pose_loss(outputs, torch.eye(3).expand(4, 3, 3), torch.ones(4))

        loop.train(network, loss, str, tmp_path / name, steps=4, seed=0, pause_at=pause_at)
        return torch.nn.utils.parameters_to_vector(w.contiguous() for w in network.parameters())

    halfway = run("broken.pt", pause_at=2)
    assert torch.equal(run("broken.pt"), whole := run("whole.pt"))
    assert not torch.equal(halfway, whole)


@pytest.mark.parametrize("shape", [(24, 40), (40, 24)])
def test_muon_moves_weights_as_pytorchs_does(shape):
    torch.manual_seed(0)
    start = torch.randn(shape)
    ours, theirs = torch.nn.Parameter(start.clone()), torch.nn.Parameter(start.clone())
    muons = (
        optimiser.Muon([ours], 0.01),
        torch.optim.Muon([theirs], 0.01, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
    )
    for slope in torch.randn(10, *shape):
        ours.grad, theirs.grad = slope, slope.clone()
        for muon in muons:
            muon.step()
    assert (ours - theirs).norm() < 0.03 * (theirs - start).norm()


def test_the_finders_targets_decode_to_the_boxes_they_came_from():
    heads = np.array([[20.5, 31, 29, 41], [80, 90, 120, 137.5]])
    maps = finder_batches.targets(finder_batches.Scene(None, heads, np.zeros((0, 4))))[:5]
    maps[0] = np.where(maps[0] == 1, 5, -5)
    outputs = torch.nn.functional.pixel_unshuffle(torch.from_numpy(maps), 2).numpy()
    found = np.unique(read_maps(outputs[None], 0.5)[0][:, :4].round(2), axis=0)
    assert found.tolist() == heads.tolist()


def test_the_exported_network_takes_bytes_and_agrees_with_its_source(hall, tmp_path):
    torch.manual_seed(0)
    network = networks.FinderNetwork()
    pictures = np.stack([hall[96:160, x : x + 64] for x in range(0, 640, 40)])
    for _ in range(40):
        network(loop.to_tensor(pictures))
    export.export(network, pictures, "heads", {0: "n"}, tmp_path / "a.onnx")
    (exported,) = ONE_THREAD.open(tmp_path / "a.onnx").run(None, {"pixels": pictures})
    exact = network(loop.to_tensor(pictures)).detach().numpy()
    assert np.corrcoef(exported[:, 4:].ravel(), exact[:, 4:].ravel())[0, 1] > 0.98


def test_a_thawed_network_answers_as_the_shipped_one_does_even_while_training(hall, truth):
    crops, path = wide_views(hall, truth[0]).crops, SHIPPED / "pose-wide.onnx"
    (shipped,) = ONE_THREAD.open(path).run(["pose"], {"pixels": crops})
    network = thaw.thaw(path, loop.to_tensor(crops))
    for training in (False, True):
        outputs = network.train(training)(loop.to_tensor(crops)).detach().numpy()
        assert abs(outputs - shipped).mean() < 0.03


def looks(yaw, spread):
    """Four like readings of a head."""
    _, up, facing = angles_to_rotation(yaw, 0, 0).T
    return np.tile([*facing, *up, np.log(spread), np.log(spread)], (4, 1))


def test_a_sure_reading_becomes_a_label_and_an_unsure_one_does_not():
    head = {"face_score": 0, "size": 30}
    verdict = relabel.judged(head, looks(150, 12))
    assert verdict["rotation"] == pytest.approx(angles_to_rotation(150, 0, 0))
    assert relabel.judged(head, looks(150, 70)) is None


def test_a_reading_that_the_face_detector_contradicts_is_no_label():
    assert relabel.judged({"face_score": 0.9, "size": 30}, looks(170, 12)) is None
    assert relabel.judged({"face_score": 0, "size": 30}, looks(10, 12)) is None


def test_a_reading_is_blended_with_the_face_teachers_only_if_they_agree():
    head = {"face_score": 0.9, "size": 50, "rotation": angles_to_rotation(20, 0, 0)}
    assert 22 < rotation_to_angles(relabel.judged(head, looks(30, 12))["rotation"])[0] < 28
    assert relabel.judged(head, looks(-40, 12)) is None


@pytest.mark.skipif(sys.platform != "linux", reason="the pool forks")
def test_a_pool_keeps_the_parts_of_each_example_together_as_it_is_refilled(monkeypatch):
    for name, value in {"DEVICE": "cpu", "CHUNK": 8, "FIRST_CHUNKS": 1, "POOL_BYTES": 256}.items():
        monkeypatch.setattr(gpu_loop, name, value)

    def draw(rng, count):
        numbers = np.array([1 + rng.random() for _ in range(count)])
        return numbers, -numbers

    pool, seen = gpu_loop.Pool(draw, workers=2, seed=0), set()
    for _ in range(3):
        first, second = pool.batch(2000)
        assert torch.equal(first, -second) and first.min() >= 1
        assert seen.isdisjoint(first.tolist())
        seen.update(first.tolist())
        pool.take(4)
    assert len(seen) == 8 + 32 + 32
