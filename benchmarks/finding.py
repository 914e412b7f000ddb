"""Finding and following heads, with default settings."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from benchmarks.sets import empty_scenes, girl, pets_walkers, portraits, scut_head
from headwise import Estimator, Frame
from headwise.angles import Floats, wrap
from headwise.boxes import centres, overlaps, sizes
from headwise.evaluation.tables import Table

PETS_COLUMNS = ["recall, %", "precision, %", "IDF1, %", "median yaw error", "reversed, %"]


def _match(allowed: NDArray[np.bool_], costs: Floats) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """As many one-to-one pairs as are allowed, at the least cost."""
    rows, columns = linear_sum_assignment(np.where(allowed, costs, 1e6))
    return rows[allowed[rows, columns]], columns[allowed[rows, columns]]


def on_portraits(estimator: Estimator, data: Path) -> Iterator[Table]:
    """Whole portraits with no boxes given."""
    rows = {}
    for name, faces in (
        ("Pointing'04, tilt 0", portraits(data / "pointing04", most_tilt=0)),
        ("Pointing'04, all", portraits(data / "pointing04")),
        ("London", portraits(data / "london")),
    ):
        outcomes = []
        for face in faces:
            heads = estimator.estimate(face.source)
            right = len(heads) > 0 and abs(wrap(heads.yaw[heads.size.argmax()] - face.yaw)) <= 30
            outcomes.append((len(heads) == 1, bool(right)))
        rows[name] = 100 * np.mean(outcomes, axis=0)
    yield Table("Portraits, no boxes given, %", ["exactly one head", "yaw within 30°"], rows)


def on_empty_scenes(estimator: Estimator, data: Path) -> Iterator[Table]:
    """Photos with no person in them, which the finder has not trained on."""
    counts = [len(estimator.estimate(path)) for path in empty_scenes(data)]
    row = [100 * float(np.mean(np.array(counts) > 0)), float(np.mean(counts))]
    title = f"COCO photos with no people ({len(counts)})"
    yield Table(title, ["with a head, %", "heads a photo"], {"headwise": row})


def on_scut_head(estimator: Estimator, data: Path) -> Iterator[Table]:
    """One-to-one matches at an IoU of 0.3 or more."""
    rows = {}
    for part in "AB":
        matched = found = present = 0
        for image, truth in scut_head(data, part):
            overlap = overlaps(estimator.estimate(image).boxes, truth)
            matched += len(_match(overlap >= 0.3, -overlap)[0])
            found, present = found + len(overlap), present + len(truth)
        rows[f"part {part}"] = 100 * matched / np.array([present, found, (found + present) / 2])
    yield Table("SCUT-HEAD, %", ["recall", "precision", "F1"], rows)


def on_pets(estimator: Estimator, data: Path) -> Iterator[Table]:
    """The network finder and the silhouette finder."""
    finders = {"network": estimator, "silhouette": Estimator(threads=1, finder="silhouette")}
    rows = {name: pets_figures(e.track(data / "vtest.avi"), data) for name, e in finders.items()}
    yield Table("PETS 2009 S2L1", PETS_COLUMNS, rows)


def pets_figures(frames: Iterable[Frame], data: Path) -> list[float]:
    """A head matches a body when its middle lies in the body's top part."""
    walkers = pets_walkers(data)
    together: Counter[tuple[int, int]] = Counter()
    matched = found = present = 0
    errors: list[float] = []
    for frame in frames:
        heads = frame.heads
        x1, y1, x2, y2, person, yaw = walkers.get(frame.index, np.zeros((0, 6))).T
        x, y = centres(heads.boxes).T[..., None]
        height = y2 - y1
        allowed = (x >= x1) & (x <= x2) & (y >= y1 - height / 14) & (y <= y1 + height / 4)
        head, body = _match(allowed, np.hypot(x - (x1 + x2) / 2, y - y1 - height / 14))
        together.update((heads.track[h], int(person[b])) for h, b in np.argwhere(allowed))
        matched, found, present = matched + len(head), found + len(heads), present + len(person)
        errors += [e for e in abs(wrap(heads.yaw[head] - yaw[body])) if np.isfinite(e)]
    counts = np.zeros(np.max(list(together), axis=0) + 1)
    counts[tuple(np.transpose(list(together)))] = list(together.values())
    same = counts[linear_sum_assignment(counts, maximize=True)].sum()
    row = [100 * matched / present, 100 * matched / found, 200 * same / (found + present)]
    return [*row, float(np.median(errors)), 100 * float(np.mean(np.array(errors) > 90))]


def on_girl(estimator: Estimator, data: Path) -> Iterator[Table]:
    """The ellipse tracker and the network finder, by the head nearest to each given box."""
    frames, boxes = girl(data)
    rows = {}
    for name, finder in (
        ("network", estimator),
        ("ellipse", Estimator(threads=1, finder="ellipse")),
    ):
        distances = [
            np.linalg.norm(centres(frame.heads.boxes) - centres(box), axis=1).min(initial=np.inf)
            for frame, box in zip(finder.follow(frames), boxes, strict=True)
            if box.any()
        ]
        on_head = np.array(distances) < sizes(boxes[0]) / 3
        rows[name] = [100 * on_head.mean(), float(np.median(distances))]
    columns = ["within a third of a head, %", "median distance, pixels"]
    yield Table(f"Birchfield's girl ({len(distances)} labelled frames)", columns, rows)


def on_clips(estimator: Estimator, data: Path) -> Iterator[Table]:
    """The clips have no labels, so the network finder's heads stand in for them."""
    ellipse, rows = Estimator(threads=1, finder="ellipse"), {}
    for path in sorted((data / "clips").glob("*.mp4")):
        agree = [
            overlaps(ours.heads.boxes, reference.heads.boxes).max(initial=0) >= 0.3
            for ours, reference in zip(ellipse.track(path), estimator.track(path), strict=True)
            if len(reference.heads)
        ]
        rows[path.stem] = [len(agree), 100 * float(np.mean(agree)) if agree else np.nan]
    columns = ["frames with a head", "ellipse on one of them, %"]
    yield Table("Clips: the ellipse tracker against the network finder", columns, rows, decimals=0)
