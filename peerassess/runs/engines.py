"""Handing questions to the grading or clustering library, and storing what comes back."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial

from django.conf import settings

import clustering
import grading
from peerassess.jobs.attempts import Attempt
from peerassess.runs.encoders import FINETUNED, encoder_of, model_folder
from peerassess.runs.kept_vectors import KeptVectors
from peerassess.runs.models import (
    AnswerResult,
    Cluster,
    ClusterPlacement,
    GraderResult,
    NearCopyPair,
    QuestionRun,
    Run,
)
from peerassess.runs.snapshots import QuestionInputs, inputs_of
from peerassess.runs.storing import store

Report = Callable[[float], None]

# What is stored under the name that the libraries give it.
ANSWER_FIGURES = ("rank", "grade", "low", "high", "best_rank", "worst_rank", "reviews", "mean", "spread")
GRADER_FIGURES = ("grade", "reviews", "leniency", "agreement", "cosine_grade", "reason")
PLACE_FIGURES = ("subgroup", "order", "x", "y")


def grade_questions(
    attempt: Attempt, run: Run, inputs: dict[QuestionRun, QuestionInputs], report: Report
) -> None:
    """All at once, so that a reviewer is judged on every score that they gave."""
    options = grading.Options(method=run.method, seed=run.seed, **run.parameters)
    questions = {
        question_run.pk: grading.QuestionScores(each.reviews, each.texts, each.staff_scores)
        for question_run, each in inputs.items()
    }
    results = grading.grade_assignment(questions, options, compare=True, progress=report)
    for question_run in inputs:
        _store_grades(attempt, question_run, results[question_run.pk])


def _store_grades(attempt: Attempt, question_run: QuestionRun, result: grading.Result[int, int]) -> None:
    store(attempt, filter(None, (_answer_result(question_run, each) for each in result.answers)))
    ids = {"run_id": question_run.run_id, "question_id": question_run.question_id}
    graders = (
        GraderResult(**ids, grader_id=each.grader, **_picked(each, GRADER_FIGURES)) for each in result.graders
    )
    store(attempt, graders)
    question_run.warnings = [asdict(warning) for warning in result.warnings]
    question_run.parameters = result.parameters
    question_run.comparison = [asdict(quality) for quality in result.comparison]


def cluster_question(
    attempt: Attempt, question_run: QuestionRun, inputs: QuestionInputs, report: Report
) -> None:
    run, question = question_run.run, inputs.for_clustering()
    question_run.answers = len(question.texts)
    if not question.texts:
        return
    kept = KeptVectors(run, question_run.question)
    found = clustering.cluster(
        question, encoder=encoder_of(run), seed=run.seed, progress=report, **run.parameters
    )
    if found.vectors:
        kept.keep(found.vectors, question)
    clusters = {
        group.number: Cluster(
            run_id=question_run.run_id,
            question_id=question_run.question_id,
            number=group.number,
            typical_id=group.typical,
            phrases=list(group.phrases),
            is_blank=group.blank,
        )
        for group in found.groups
    }
    with attempt.writing():
        Cluster.objects.bulk_create(clusters.values())
    placements = (
        ClusterPlacement(
            cluster_id=clusters[place.group].pk, answer_id=answer, **_picked(place, PLACE_FIGURES)
        )
        for answer, place in found.answers.items()
    )
    store(attempt, placements)
    copy = partial(NearCopyPair, question_run=question_run)
    store(attempt, (copy(first_id=c.first, second_id=c.second, overlap=c.overlap) for c in found.near_copies))
    question_run.warnings = [asdict(warning) for warning in found.warnings]
    question_run.parameters = {"groups": len(clusters)}
    question_run.elbow = list(found.elbow)


def fine_tune(attempt: Attempt, run: Run, report: Report) -> None:
    """Train one model on all of the assignment's questions."""
    question_runs = list(run.question_runs.select_related("question").order_by("pk"))
    questions = [inputs_of(question_run).for_clustering() for question_run in question_runs]
    models = settings.ENCODER_MODELS
    base = models.get(FINETUNED) or models.get("xlm-r-12", "")
    clustering.fine_tune(questions, model_folder(run), base=base, seed=run.seed, progress=report)
    trained_on = clustering.training_answers(questions, seed=run.seed)
    with attempt.writing():
        for question_run, answers in zip(question_runs, trained_on, strict=True):
            question_run.trained_on = list(answers)
            question_run.save(update_fields=["trained_on"])


def _answer_result(question_run: QuestionRun, graded: grading.AnswerGrade[int]) -> AnswerResult | None:
    if graded.explanation is None or None in (graded.rank, graded.grade, graded.low, graded.high):
        return None
    return AnswerResult(
        run_id=question_run.run_id,
        question_id=question_run.question_id,
        answer_id=graded.answer,
        **_picked(graded, ANSWER_FIGURES),
        factorization_rank=graded.factorization_rank,
        for_graders=graded.explanation.graders,
        for_text=graded.explanation.text,
        for_scale=graded.explanation.staff,
        is_estimate=graded.estimated,
        is_staff_scored=graded.staff_scored,
        usefulness=graded.staff_priority,
    )


def _picked(result: object, names: tuple[str, ...]) -> dict[str, object]:
    return {name: getattr(result, name) for name in names}
