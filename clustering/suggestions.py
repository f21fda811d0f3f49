"""Suggested scores for the answers that staff have not graded."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic

import numpy as np

from clustering.encoders import Encoder
from clustering.progress import Progress, unreported
from clustering.question import Id, Question, Wordings
from clustering.space import embed


@dataclass(frozen=True)
class Suggestion:
    score: float
    confidence: float


@dataclass(frozen=True)
class Suggestions(Generic[Id]):
    answers: Mapping[Id, Suggestion]
    grade_next: tuple[Id, ...]


def suggest(
    question: Question[Id], *, encoder: Encoder | None = None, seed: int = 0, progress: Progress = unreported
) -> Suggestions[Id]:
    wordings, staff = Wordings(question), question.staff_scores
    scores = wordings.mean(staff)
    graded = np.flatnonzero(~np.isnan(scores))
    found = dict.fromkeys(wordings.blank, Suggestion(0.0, 0.9)) if staff else {}
    if len(graded):
        points = embed(question, wordings, encoder or Encoder(), seed, progress).points
        for answers, likeness in zip(wordings.answers, points @ points[graded].T, strict=True):
            nearest = Suggestion(float(scores[graded[likeness.argmax()]]), float(likeness.max().clip(0, 1)))
            found.update(dict.fromkeys(answers, nearest))
    found.update({answer: Suggestion(float(score), 1.0) for answer, score in staff.items()})
    return Suggestions(found, tuple(answer for answer in sorted(question.texts) if answer not in staff))
