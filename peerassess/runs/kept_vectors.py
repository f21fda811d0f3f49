"""A question's vectors on disk, so that new suggestions need not read its answers again.

The file is named after all that the vectors rest on, so it cannot be out of date. It is safe to delete.
"""

import logging
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import BadZipFile

import clustering
from clustering.vectors import QuestionVectors, load_vectors, save_vectors
from peerassess.assignments.models import Question
from peerassess.runs.encoders import encoder_of, vector_folder
from peerassess.runs.models import Run
from peerassess.submissions.digests import DIGEST

logger = logging.getLogger(__name__)

VERSION = version("peerassess")


class KeptVectors:
    """Those of the answers as they are at this moment, by the run's encoder. Make it before reading them."""

    def __init__(self, run: Run, question: Question) -> None:
        self.question, self.digests = question, _digests(question)
        encoder = encoder_of(run)
        basis = (
            VERSION,
            encoder.name,
            encoder.source,
            run.seed,
            question.prompt,
            question.reference,
        )
        name = sha256(repr((basis, self.digests)).encode()).hexdigest()
        self.file = vector_folder(question.assignment_id) / f"question-{question.pk}-{name}.npz"

    def load(self) -> QuestionVectors[int] | None:
        try:
            return load_vectors(self.file)
        except (OSError, EOFError, ValueError, KeyError, BadZipFile):
            return None

    def keep(self, vectors: QuestionVectors[int], read: clustering.Question[int]) -> None:
        """Only if they were `read` from these very answers, which a run's snapshot may be older than."""
        current = self.digests.keys(), self.question.prompt, self.question.reference
        if (read.texts.keys(), read.prompt, read.reference) != current:
            return
        try:
            delete_vectors_of(self.question)
            self.file.parent.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=self.file.parent) as folder:
                unfinished = Path(folder, self.file.name)
                with unfinished.open("wb") as file:
                    save_vectors(vectors, file)
                unfinished.replace(self.file)
        except OSError as error:
            logger.warning("The vectors of question %s could not be kept: %s", self.question.pk, error)
        # Someone erased meanwhile must not live on here. An erasure after this look deletes the file itself.
        if _digests(self.question) != self.digests:
            self.file.unlink(missing_ok=True)


def delete_vectors_of(question: Question) -> None:
    for file in vector_folder(question.assignment_id).glob(f"question-{question.pk}-*.npz"):
        file.unlink(missing_ok=True)


def _digests(question: Question) -> dict[int, str]:
    readable = question.answers.in_pool().filter(is_opaque=False)
    return dict(readable.order_by("pk").values_list("pk", DIGEST))
