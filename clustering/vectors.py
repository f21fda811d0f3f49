"""What is slow to work out from a question's texts, in a form that can be kept. It holds no text."""

from dataclasses import dataclass
from pathlib import Path
from typing import IO, Generic

import numpy as np

from clustering.question import AlikeAnswers, Id


@dataclass(frozen=True)
class QuestionVectors(Generic[Id]):
    """`content` and `text_signs` have a row for each wording, and `sample` the rows that stand for all."""

    wordings: AlikeAnswers[Id]
    content: np.ndarray
    text_signs: np.ndarray
    sample: np.ndarray


def save_vectors(vectors: QuestionVectors[int], file: IO[bytes]) -> None:
    wordings = vectors.wordings
    np.savez(
        file,
        answers=np.array([answer for alike in wordings.answers for answer in alike], int),
        counts=wordings.counts,
        blank=np.array(wordings.blank, int),
        content=vectors.content,
        text_signs=vectors.text_signs,
        sample=vectors.sample,
    )


def load_vectors(file: Path) -> QuestionVectors[int]:
    with file.open("rb") as opened, np.load(opened) as arrays:
        answers = iter(arrays["answers"].tolist())
        alike = [[next(answers) for _ in range(count)] for count in arrays["counts"].tolist()]
        wordings = AlikeAnswers(alike, arrays["blank"].tolist())
        return QuestionVectors(wordings, arrays["content"], arrays["text_signs"], arrays["sample"])
