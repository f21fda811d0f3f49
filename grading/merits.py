"""The grader grade: what each kind of grader deserves, weighted by how probable that kind is."""

import numpy as np

from grading.dataset import Dataset, Floats
from grading.grader_kinds import CONSTANT, ORDINARY, PRECISE
from grading.model import ModelFit


def merits(data: Dataset, model: ModelFit) -> Floats:
    kinds = list(model.traits.shares)
    excused = model.kinds[kinds.index(CONSTANT)] * _sameness(data, model)
    return np.array([kind.merit for kind in kinds]) @ model.kinds + excused * (
        ORDINARY.merit - CONSTANT.merit
    )


def _sameness(data: Dataset, model: ModelFit) -> Floats:
    """One score for all is right when the answers are equally good.

    This is how likely a precise grader is to give one score to the answers that this grader was handed,
    relative to answers that all other evidence finds equal.
    """
    gaps = model.others - (data.by_grader(model.others) / data.given)[data.grader]
    return np.exp(-data.by_grader(gaps**2) / (2 * PRECISE.noise**2 * model.traits.noise_variance))
