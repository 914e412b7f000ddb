"""The papers' three classifiers. Each gives, for features (n, planes, size, size), a cost for
every pose (n, poses): the lower, the likelier."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from headwise.angles import Floats
from headwise.methods import Recipe

# In grey levels.
CAP = 120
LORENTZIAN_WIDTH = 40


@dataclass(frozen=True, eq=False)
class NaiveBayes:
    """An independent Gaussian for each pixel of each pose."""

    means: Floats
    variances: Floats
    offsets: Floats
    """Each pose's sum of log σ, or zeros where it is left out as in the paper's equation 5."""

    @cached_property
    def _terms(self) -> tuple[Floats, Floats, Floats]:
        precision, means = _rows(0.5 / self.variances).astype(float), _rows(self.means)
        return precision.T, -2 * (precision * means).T, (precision * means**2).sum(1) + self.offsets

    def costs(self, features: Floats) -> Floats:
        """Negative log likelihoods, but for a constant."""
        squared, linear, constant = self._terms
        values = _rows(features).astype(float)
        return values**2 @ squared + values @ linear + constant


@dataclass(frozen=True, eq=False)
class RobustTemplates:
    """A mean image for each pose, compared by an error that outliers cannot swamp."""

    means: Floats
    variances: Floats
    gains: Floats
    """For each plane, the factor that rescales its values to the range of grey levels."""


@dataclass(frozen=True, eq=False)
class Perceptron:
    """Three layers: the pixels, eight hidden units, and an output for each pose."""

    hidden_weights: Floats
    hidden_biases: Floats
    output_weights: Floats
    output_biases: Floats

    def costs(self, features: Floats) -> Floats:
        """Negative logits."""
        # Not `@`: BLAS would wake its threads for a product this small.
        inputs = np.einsum("np,hp->nh", _rows(features), _rows(self.hidden_weights))
        hidden = np.tanh(inputs + self.hidden_biases)
        return -(hidden @ self.output_weights + self.output_biases)


type Classifier = NaiveBayes | RobustTemplates | Perceptron


def classifier_type(recipe: Recipe) -> type[Classifier]:
    """The classifier that a method uses."""
    if recipe.windowed:
        return NaiveBayes
    return Perceptron if recipe.method == "perceptron" else RobustTemplates


def pose_costs(recipe: Recipe, classifier: Classifier, features: Floats) -> Floats:
    """Any classifier's costs."""
    if not isinstance(classifier, RobustTemplates):
        return classifier.costs(features)
    gains = classifier.gains[:, None, None]
    if recipe.error == "squared":
        plain = NaiveBayes(classifier.means, classifier.variances, np.zeros(len(classifier.means)))
        return plain.costs(features)
    values, means = _rows(features * gains), _rows(classifier.means * gains)
    if recipe.error == "lorentzian":
        return np.array(
            [np.log1p(((row - means) / LORENTZIAN_WIDTH) ** 2 / 2).sum(1) for row in values]
        )
    from headwise.pose.loops import capped_deviations

    return capped_deviations(values, means, CAP)


def _rows(array: Floats) -> Floats:
    return array.reshape(len(array), -1)
