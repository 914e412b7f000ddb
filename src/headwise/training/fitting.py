"""Fits each of the papers' classifiers to features whose poses are numbered from 0."""

import warnings
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from headwise.angles import Floats
from headwise.errors import require_extra
from headwise.methods import Recipe
from headwise.pose.classifiers import Classifier, NaiveBayes, Perceptron, RobustTemplates

HIDDEN_UNITS = 8
WEIGHT_DECAY = 2.0
ITERATIONS = 120
# The Gaussian plane says more about who it is than the Gabor planes do, so it counts for half.
PLANE_LEVELS = np.array([128, 255, 255, 255])


class Choice(NamedTuple):
    """What the papers leave open. Cross-validation within the training set picks one."""

    mirror: bool
    """Also learn from each picture's mirror image."""
    pooling: float = 1.0
    """How far each pose's variances are drawn toward those of all poses."""
    log_sigma: bool = False


def choices(recipe: Recipe, can_mirror: bool) -> list[Choice]:
    """The candidates, the preferred first."""
    mirrors = [True, False] if can_mirror else [False]
    if recipe.method == "perceptron":
        return [Choice(can_mirror)]
    if not recipe.windowed:
        return [Choice(mirror) for mirror in mirrors]
    variances = ((0.5, True), (1.0, False), (0.05, True), (0.05, False))
    return [Choice(mirror, *variance) for mirror in mirrors for variance in variances]


def fit(recipe: Recipe, choice: Choice, features: Floats, poses: NDArray[np.intp]) -> Classifier:
    """A classifier for poses 0 to `poses.max()`, each of which has an example."""
    if recipe.method == "perceptron":
        return _perceptron(features, poses)
    groups = [features[poses == pose] for pose in range(poses.max() + 1)]
    means = np.array([group.mean(axis=0) for group in groups])
    own = np.array([group.var(axis=0) for group in groups])
    pooled = own.mean(axis=0)
    # A pixel that never varied must not outvote all the others.
    floor = 0.02 * pooled.mean(axis=(1, 2), keepdims=True) + 1e-6
    variances = (own + choice.pooling * (pooled - own) + floor).astype(np.float32)
    if recipe.windowed:
        offsets = choice.log_sigma * np.log(variances).sum(axis=(1, 2, 3), dtype=float) / 2
        return NaiveBayes(means, variances, offsets)
    low, high = np.percentile(features[:: len(features) // 100 + 1], (1, 99), axis=(0, 2, 3))
    return RobustTemplates(
        means, variances, (PLANE_LEVELS / (high - low + 1e-3)).astype(np.float32)
    )


def _perceptron(features: Floats, poses: NDArray[np.intp]) -> Perceptron:
    require_extra("sklearn", "train", "The perceptron")
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    # Centred, and scaled so that one weight decay suits every size.
    centre, scale = features.mean(axis=0), 8 / features.shape[-1]
    network = MLPClassifier(
        (HIDDEN_UNITS,),
        "tanh",
        solver="lbfgs",
        alpha=WEIGHT_DECAY,
        max_iter=ITERATIONS,
        random_state=0,
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        # It takes many poses with few pictures each for a regression.
        warnings.filterwarnings("ignore", "The number of unique classes")
        network.fit(((features - centre) * scale).reshape(len(features), -1), poses)
    hidden, weights, biases = network.coefs_[0].T * scale, network.coefs_[1], network.intercepts_[1]
    if len(biases) == 1:
        # For two poses it keeps only the difference between their outputs.
        weights, biases = np.c_[0 * weights, weights], np.r_[0, biases]
    return Perceptron(
        hidden.reshape(-1, *centre.shape).astype(np.float32),
        network.intercepts_[0] - hidden @ centre.ravel(),
        weights,
        biases,
    )
