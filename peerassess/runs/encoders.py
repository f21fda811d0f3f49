"""Which encoders this site offers, and where their vectors and trained models are kept.

An assignment names an encoder and never a path: only the operator's ENCODER_MODELS leads to files.
"""

import shutil
from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext as _

import clustering
from peerassess.assignments.models import Assignment
from peerassess.runs.models import Run, RunKind

FINETUNED = "xlm-r-finetuned"
DEFAULT_ALGORITHM = "spectral"


def encoder_names() -> list[str]:
    """What an instructor may choose from. `why_unavailable` tells which of them are ready."""
    return list(dict.fromkeys([*clustering.ENCODERS, *settings.ENCODER_MODELS]))


def encoder_name_of(assignment: Assignment) -> str:
    return assignment.encoder or clustering.Encoder().name


def algorithm_of(assignment: Assignment) -> str:
    return assignment.algorithm or DEFAULT_ALGORITHM


def why_unavailable(name: str) -> str | None:
    if name not in encoder_names():
        return _(
            "This site cannot compare answers with “%(name)s”. Choose another way under Set-up, More, "
            "Methods."
        ) % {"name": name}
    if name == "fasttext" and name not in settings.ENCODER_MODELS:
        return _(
            "The encoder fasttext needs a file of word vectors. Whoever runs this site can name one, "
            "with ENCODER_MODELS=fasttext=FILE."
        )
    return _encoder(name).missing()


def encoder_of(run: Run) -> clustering.Encoder:
    """The encoder that a clustering run uses, with the assignment's cache."""
    if reason := why_unavailable(run.method):
        raise clustering.EncoderUnavailable(reason)
    cache = vector_folder(run.assignment_id)
    if run.method == FINETUNED:
        return clustering.Encoder(FINETUNED, str(model_folder(run)), cache)
    return _encoder(run.method, cache)


def model_folder(run: Run) -> Path:
    return vector_folder(run.assignment_id) / f"model-{run.pk}"


def delete_unused_models(assignment: Assignment) -> None:
    """A fine-tuned model is large, so only the current run and those under way keep theirs."""
    folders = set(vector_folder(assignment.pk).glob("model-*"))
    needed = [*assignment.runs.active(), Run.objects.current(assignment, RunKind.CLUSTERING)]
    for folder in folders - {model_folder(run) for run in needed if run}:
        shutil.rmtree(folder, ignore_errors=True)


def delete_vectors(assignment: Assignment) -> None:
    """Remove from the disk all that was derived from the assignment's texts: vectors and trained models."""
    if (folder := vector_folder(assignment.pk)).exists():
        shutil.rmtree(folder)


def vector_folder(assignment_id: int) -> Path:
    return Path(settings.VECTOR_ROOT) / str(assignment_id)


def _encoder(name: str, cache: Path | None = None) -> clustering.Encoder:
    model = settings.ENCODER_MODELS.get(name, "")
    if name in clustering.ENCODERS:
        return clustering.Encoder(name, model, cache)
    return clustering.Encoder(model, cache=cache)
