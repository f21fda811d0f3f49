"""Grade one question: run the fits, apply a method, and report on every answer and grader."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ContextDecorator
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from grading.comparison import compare_methods
from grading.consensus import Consensus, Estimate, consensus, wariness
from grading.dataset import Dataset, Floats, build_dataset
from grading.fits import Fits
from grading.merits import merits
from grading.methods import estimate
from grading.metrics import ranks
from grading.model import ModelFit
from grading.notices import answer_notices, fit_notices
from grading.options import MAX_SCORE, Options
from grading.representation import features_of
from grading.results import AnswerGrade, AnswerId, Explanation, GraderGrade, GraderId, Result

DECIMALS = 4
# The fits are sparse, so further threads would mostly spin, on processors that others need.
on_one_thread: ContextDecorator = threadpool_limits.wrap(limits=1, user_api="blas")


@on_one_thread
def grade(
    reviews: Iterable[tuple[GraderId, AnswerId, float]],
    texts: Mapping[AnswerId, str | None] | None = None,
    staff: Mapping[AnswerId, float] | None = None,
    options: Options | None = None,
    *,
    answer_features: Mapping[AnswerId, Sequence[float]] | None = None,
    grader_features: Mapping[GraderId, Sequence[float]] | None = None,
    compare: bool = False,
    progress: Callable[[float], None] | None = None,
) -> Result[AnswerId, GraderId]:
    """Grade the answers to one question, and their graders.

    `reviews` are (grader, answer, score) and `staff` maps answers to scores, all from 0 to 10; anything else
    is a ValueError. `texts` also names the answers that nobody reviewed. A text of None is unknown, as with a
    scan, and never moves a grade; "" is a blank answer. Of the ids, only their sort order affects the result.

    The factorization joins the identifiers with `answer_features` and `grader_features`: lists of numbers in
    any unit, equally long. Whoever has none counts as average.

    `compare` measures every method against the staff scores. `progress` is told the share done, from 0 to 1,
    and may raise to cancel.
    """
    options, report = options or Options(), progress or (lambda done: None)
    data = build_dataset(reviews, texts or {}, staff or {})
    if not len(data.score):
        report(1)
        return _from_staff_alone(data)

    searching = 0.9 * options.grid_search
    fits = Fits(
        data,
        options,
        lambda done: report(searching * done),
        features_of(data.answer_ids, answer_features or {}),
        features_of(data.grader_ids, grader_features or {}),
    )
    for part, done in (
        ("search", 0.05),
        ("without_words", 0.2),
        ("reported", 0.45),
        ("trusting_model", 0.5),
        ("wary_model", 0.6),
        ("text_model", 0.85),
    ):
        getattr(fits, part)
        report(searching + (1 - searching) * done)

    agreed = consensus(fits, data.staff)
    chosen = agreed.estimate if options.method == "consensus" else estimate(options.method, fits, data.staff)
    # Any method's expected squared error is that of the consensus plus its squared distance from it.
    error_variance = agreed.error_variance + (chosen.grade - agreed.estimate.grade) ** 2
    ranked = ((data.received > 0) | (fits.estimable & bool(fits.reported_words))) & bool(
        len(fits.preferences)
    )
    answers = _answer_grades(
        data,
        chosen,
        agreed.scale.half_width(error_variance),
        np.where(ranked, fits.reported.scores, np.nan),
    )
    result: Result[AnswerId, GraderId] = Result(
        answers,
        _grader_grades(fits, agreed.model),
        (*answer_notices(data, answers), *fit_notices(fits)),
        _parameters(fits, agreed),
        compare_methods(fits) if compare else (),
    )
    report(1)
    return result


def _from_staff_alone(data: Dataset) -> Result[Any, Any]:
    nothing = np.full(data.n_answers, np.nan)
    answers = _answer_grades(data, Estimate(nothing, nothing, nothing), nothing, nothing)
    return Result(answers, (), tuple(answer_notices(data, answers)), {})


def _answer_grades(
    data: Dataset, chosen: Estimate, half_width: Floats, factorization: Floats
) -> tuple[AnswerGrade[Any], ...]:
    scored, reviewed = ~np.isnan(data.staff), data.received > 0
    grades = np.where(scored, data.staff, chosen.grade).round(DECIMALS)
    half_width = np.where(scored, 0, half_width)
    rank = ranks(grades)

    # Rounding the running totals, and not the steps, keeps the steps adding up to the grade.
    start = np.where(reviewed, data.means, chosen.after_graders)
    totals = np.nan_to_num([start, chosen.after_graders, chosen.after_text, grades]).round(DECIMALS)
    steps = np.diff(totals, axis=0, prepend=0).round(DECIMALS) + 0.0
    explanations = [Explanation(*points) for points in steps.T.tolist()]

    columns = zip(
        data.answer_ids,
        _whole(rank),
        _optional(grades),
        _optional(np.maximum((grades - half_width).round(DECIMALS), 0)),
        _optional(np.minimum((grades + half_width).round(DECIMALS), MAX_SCORE)),
        data.received.tolist(),
        _optional(data.means),
        _optional(data.spreads),
        _optional(factorization),
        _whole(ranks(factorization)),
        [points if known else None for points, known in zip(explanations, ~np.isnan(grades), strict=True)],
        (~reviewed & ~scored & ~np.isnan(grades)).tolist(),
        scored.tolist(),
        _staff_priority(data, half_width).tolist(),
        strict=True,
    )
    answers = [AnswerGrade(*fields) for fields in columns]
    return tuple(answers[place] for place in np.argsort(rank, kind="stable"))


def _staff_priority(data: Dataset, half_width: Floats) -> Floats:
    """Answers without reviews first, then by doubt: the model's own, and the peers' disagreement."""
    doubt = np.nan_to_num(np.hypot(half_width, data.spreads))
    relative = np.where(data.received > 0, 0.9 * doubt / max(doubt.max(initial=0), 1e-9), 1)
    return np.where(np.isnan(data.staff), relative, 0).round(DECIMALS)


def _grader_grades(fits: Fits, model: ModelFit) -> tuple[GraderGrade[Any], ...]:
    data, preferences = fits.data, fits.preferences
    cosine = MAX_SCORE * (1 + fits.reported.cosines) / 2
    grades = merits(data, model)
    if fits.options.method.startswith("factorization"):
        grades = np.where(np.isnan(cosine), grades, cosine)

    who = data.grader[preferences.better]
    alike = (1 + np.sign((model.others[preferences.better] - model.others[preferences.worse]).round(9))) / 2
    pairs = np.bincount(who, minlength=data.n_graders)
    agreement = np.bincount(who, alike, data.n_graders) / np.where(pairs, pairs, np.nan)
    # One imagined review without any bias keeps a single review from branding a grader.
    leniency = data.by_grader(data.score - model.others) / (data.given + 1)

    columns = zip(
        data.grader_ids,
        grades.round(DECIMALS).tolist(),
        data.given.tolist(),
        (leniency.round(DECIMALS) + 0.0).tolist(),
        _optional(agreement),
        _optional(cosine),
        strict=True,
    )
    return tuple(GraderGrade(*fields) for fields in columns)


def _parameters(fits: Fits, agreed: Consensus) -> dict[str, float | int | bool]:
    factorization, traits, held_out_auc = fits.reported, agreed.model.traits, fits.search[1]
    return {
        "preferences": len(fits.preferences),
        "dimensions": factorization.settings.dimensions,
        "schedule_speed": factorization.settings.speed,
        **({} if held_out_auc is None else {"held_out_auc": round(held_out_auc, DECIMALS)}),
        "factorization_epochs": factorization.epochs,
        "factorization_converged": factorization.converged,
        "model_sweeps": fits.text_model.sweeps,
        "model_converged": fits.text_model.converged,
        "quality_sd": round(float(fits.wary_model.traits.quality_variance) ** 0.5, DECIMALS),
        "leniency_sd": round(float(traits.leniency_variance) ** 0.5, DECIMALS),
        "noise_sd": round(float(traits.noise_variance) ** 0.5, DECIMALS),
        "wariness": round(wariness(fits), DECIMALS),
        "staff_scores": agreed.scale.scores,
        "staff_shift": round(agreed.scale.shift, DECIMALS),
        "staff_slope": round(agreed.scale.slope, DECIMALS),
    }


def _optional(values: Floats) -> list[float | None]:
    return [None if value != value else value for value in values.tolist()]


def _whole(values: Floats) -> list[int | None]:
    return [None if value is None else int(value) for value in _optional(values)]
