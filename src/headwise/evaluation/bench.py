"""Puts methods and finished models through the same tests."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from headwise.angles import Mask
from headwise.errors import InputError
from headwise.evaluation.scores import Scores, pose_yaws
from headwise.methods import Recipe
from headwise.pose import PoseModel, Poses
from headwise.pose.papers import PaperModel
from headwise.training.adapter import Adapter
from headwise.training.examples import Example
from headwise.training.folds import folds_by_person, folds_by_picture
from headwise.training.trainer import Trainer


class Adapting:
    """Stands for the network as `train` adapts it."""


# The first two are trained afresh for each fold; a model is tested as it is.
type Contender = Recipe | Adapting | PoseModel


def trainer_for(contender: Recipe | Adapting, examples: Sequence[Example]) -> Trainer | Adapter:
    """What fits that contender to some of the examples."""
    return Trainer(contender, examples) if isinstance(contender, Recipe) else Adapter(examples)


@dataclass(frozen=True, eq=False)
class Bench:
    """Examples, how to split them, and who is tested on them."""

    contenders: Mapping[str, Contender]
    examples: Sequence[Example]
    folds: int = 5
    by_person: bool = True

    def only(self, which: Sequence[bool] | Mask, what: str) -> Bench:
        """The same with some of the examples; `what` names them, should there be none."""
        examples = [example for example, kept in zip(self.examples, which, strict=True) if kept]
        if not examples:
            raise InputError(f"this study needs {what}, and there are none")
        return replace(self, examples=examples)

    def describe(self) -> str:
        """The count of heads and the split, for a title."""
        people = len({example.person for example in self.examples})
        text = f"{len(self.examples)} heads"
        if any(isinstance(c, Recipe | Adapting) for c in self.contenders.values()):
            named = self.by_person and all(e.columns.get("person") for e in self.examples)
            text += f", {self.folds} folds by " + (f"person ({people})" if named else "picture")
        return text

    def score(self, contender: Contender, learn_from: Mask | None = None) -> Scores:
        """Test on every example, having learnt from those of other folds that are `learn_from`."""
        return self.score_variants(contender, [self.examples], learn_from)[0]

    def score_variants(
        self,
        contender: Contender,
        variants: Sequence[Sequence[Example]],
        learn_from: Mask | None = None,
    ) -> list[Scores]:
        """As `score`, but tested on altered copies of the examples."""
        answers = np.empty((len(variants), len(Poses._fields), len(self.examples)))
        for model, rows in self._models(contender, learn_from):
            for variant, table in zip(variants, answers, strict=True):
                for row in rows:
                    head = variant[row]
                    table[:, row] = np.ravel(model.estimate(head.image, head.box[None], head.kind))
        recipe = contender.recipe if isinstance(contender, PaperModel) else contender
        windowed = isinstance(recipe, Recipe) and recipe.windowed
        yaw, pitch = np.transpose([(example.yaw, example.pitch) for example in self.examples])
        yaws = pose_yaws(self.examples)
        return [Scores(Poses(*table), yaw, pitch, yaws, windowed) for table in answers]

    def _models(
        self, contender: Contender, learn_from: Mask | None
    ) -> Iterator[tuple[PoseModel, NDArray[np.intp]]]:
        """Each model, with the rows that it has not seen."""
        if not isinstance(contender, Recipe | Adapting):
            yield contender, np.arange(len(self.examples))
            return
        folds = (folds_by_person if self.by_person else folds_by_picture)(self.examples, self.folds)
        if (most := folds.max() + 1) < self.folds:
            unit = "people" if self.by_person else "pictures"
            raise InputError(f"{self.folds} folds need as many {unit}, and there are {most}")
        trainer = trainer_for(contender, self.examples)
        for fold in range(self.folds):
            known = (folds != fold) & (True if learn_from is None else learn_from)
            unseen = np.flatnonzero(folds == fold)
            kinds = sorted({self.examples[row].kind for row in unseen.tolist()})
            yield trainer.fit(np.flatnonzero(known), kinds), unseen
