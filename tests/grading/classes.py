"""Ways to look at a result."""

import numpy as np

from grading.metrics import auc


def by_answer(result, field="grade"):
    return {each.answer: getattr(each, field) for each in result.answers}


def by_grader(result, field="grade"):
    return {each.grader: getattr(each, field) for each in result.graders}


def codes(result):
    return {notice.code for notice in result.warnings}


def auc_of(predicted, truth):
    return auc(np.array([predicted[key] for key in truth], float), np.array(list(truth.values()), float))


def rmse_of(predicted, truth):
    return np.sqrt(np.mean([(predicted[key] - value) ** 2 for key, value in truth.items()]))
