"""A question's answers, and the distinct wordings among them."""

import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import fsum, nan
from typing import Generic, TypeVar

import numpy as np

from clustering.errors import ClusteringError

Id = TypeVar("Id", bound=int | str)

FULL_MARKS = 10

# Zero-width spaces, direction marks and byte-order marks come along when text is pasted.
INVISIBLE = "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff "


@dataclass(frozen=True)
class Question(Generic[Id]):
    """The answers to one question, by id. Scores run from 0 to 10, and any answer may lack one.

    `peer_scores` holds each answer's mean peer score, and `staff_scores` those given by hand.
    """

    texts: Mapping[Id, str]
    prompt: str = ""
    reference: str = ""
    peer_scores: Mapping[Id, float] = field(default_factory=dict)
    staff_scores: Mapping[Id, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for kind, scores in (("peer", self.peer_scores), ("staff", self.staff_scores)):
            for answer, score in scores.items():
                if answer not in self.texts:
                    raise ClusteringError(f"Answer {answer} has a {kind} score but no text.")
                if not 0 <= float(score) <= FULL_MARKS:
                    raise ClusteringError(
                        f"The {kind} score of answer {answer} is {score}, not from 0 to 10."
                    )


def normalized(text: str) -> str:
    """Phones type a curly apostrophe where keyboards type a straight one."""
    return " ".join(unicodedata.normalize("NFC", text).replace("’", "'").split()).strip(INVISIBLE)


class AlikeAnswers(Generic[Id]):
    """The ids of each wording's answers, and of the blank ones."""

    def __init__(self, answers: list[list[Id]], blank: list[Id]) -> None:
        self.answers: list[list[Id]] = answers
        self.blank: list[Id] = blank

    def __len__(self) -> int:
        return len(self.answers)

    @cached_property
    def counts(self) -> np.ndarray:
        return np.array([len(answers) for answers in self.answers])

    def mean(self, scores: Mapping[Id, float]) -> np.ndarray:
        """Each wording's mean score, or NaN where none of its answers has one."""
        known = ([float(scores[each]) for each in answers if each in scores] for answers in self.answers)
        return np.array([fsum(values) / len(values) if values else nan for values in known])


class Wordings(AlikeAnswers[Id]):
    """Answers that differ in case, spacing and apostrophes at most, taken together and sorted by their text.

    Every method works on wordings. So identical answers are treated alike, and neither the order of
    the rows nor the ids can sway a result.
    """

    def __init__(self, question: Question[Id]) -> None:
        alike: dict[str, list[tuple[Id, str]]] = defaultdict(list)
        for answer in sorted(question.texts):
            text = normalized(question.texts[answer])
            alike[text.casefold()].append((answer, text))
        blank = [answer for answer, _ in alike.pop("", [])]
        self.folded = sorted(alike)
        self.texts = [min(text for _, text in alike[folded]) for folded in self.folded]
        super().__init__([[answer for answer, _ in alike[folded]] for folded in self.folded], blank)
