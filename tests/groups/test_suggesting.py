import pytest

from peerassess.assignments.marks import plain_mark
from peerassess.groups import suggesting, training
from peerassess.groups.models import StoredSuggestion, Workspace
from peerassess.groups.regrouping import catch_up
from peerassess.groups.scoring import score_by_hand, score_together
from peerassess.groups.suggesting import is_stale, most_useful_first, request_refresh, surest_first
from peerassess.jobs.attempts import claim_job, do_job_now
from peerassess.jobs.sweeping import sweep_jobs
from peerassess.privacy.groupings import forget_words
from peerassess.privacy.rewriting import blank
from peerassess.reviews.staff_scores import score_answer
from peerassess.runs.execution import execute
from peerassess.submissions.names import Names
from peerassess.workflows.most_useful import claim_most_useful
from tests.clustering.classes import needs_neural
from tests.groups.classes import (
    LOST,
    RIGHT,
    WORTH,
    WRONG,
    add_answer,
    answer_of,
    group_of,
    ids_of,
    make_quiz,
    scores,
    teach,
)
from tests.jobs.helpers import fall_silent


def suggested(question):
    return dict(surest_first(question).values_list("answer__text", "value"))


def test_scores_by_hand_bring_suggestions_but_no_grades(question, assistant):
    teach(assistant, question)
    assert suggested(question) == {text: WORTH[text] for text in RIGHT[2:] + WRONG[2:] + LOST[2:]}
    assert len(scores(question)) == 6
    assert not is_stale(Workspace.objects.get())


def test_group_scores_suggest_nothing(question, assistant):
    score_together(assistant, question, ids_of(question, RIGHT), plain_mark(10))
    catch_up(question)
    do_job_now("suggestions", question.pk)
    assert suggested(question) == {}


def test_the_first_answers_to_grade_cover_every_kind_and_scans_come_last(question):
    scan = add_answer(question, "", is_opaque=True)
    order = list(most_useful_first(question))
    assert len({group_of(question, answer.text) for answer in order[:3]}) == 3
    assert order[-1] == scan


def test_a_burst_of_scores_sends_one_task(question, assistant, django_capture_on_commit_callbacks):
    do_job_now("suggestions", question.pk)
    with django_capture_on_commit_callbacks() as sent:
        for text in RIGHT:
            score_by_hand(assistant, answer_of(question, text), plain_mark(10))
    assert len(sent) == 1


def test_late_answers_and_scores_from_other_pages_are_caught_up_on(question, assistant):
    teach(assistant, question)
    add_answer(question, "We are closer to our star during summer, I guess")
    add_answer(question, RIGHT[5])
    score_answer(assistant, answer_of(question, RIGHT[5]), plain_mark(8))
    catch_up(question)
    do_job_now("suggestions", question.pk)
    assert suggested(question)["We are closer to our star during summer, I guess"] == 2
    assert suggested(question)[RIGHT[5]] == 8


@pytest.mark.parametrize("was_begun", [False, True])
def test_a_lost_refresh_is_sent_again_once(question, was_begun, django_capture_on_commit_callbacks):
    request_refresh(question)
    if was_begun:
        claim_job("suggestions", question.pk)
        fall_silent("suggestions", question.pk)
    with django_capture_on_commit_callbacks() as sent:
        sweep_jobs()
        sweep_jobs()
    assert len(sent) == 1
    do_job_now("suggestions", question.pk)
    assert not is_stale(Workspace.objects.get())


def test_a_refresh_that_keeps_crashing_rests_until_the_next_score(question, assistant):
    score_by_hand(assistant, answer_of(question, RIGHT[0]), plain_mark(10))
    for _ in range(3):
        claim_job("suggestions", question.pk).break_off("It was killed.")
    catch_up(question)
    assert claim_job("suggestions", question.pk) is None
    assert Workspace.objects.get().error == "It was killed. It was tried 3 times."

    score_by_hand(assistant, answer_of(question, WRONG[0]), plain_mark(2))
    do_job_now("suggestions", question.pk)
    assert Workspace.objects.get().error == ""


def test_a_score_given_during_a_refresh_brings_another(question, assistant, monkeypatch):
    suggest = suggesting.suggest_from

    def interrupted(*arguments, **options):
        monkeypatch.undo()
        score_by_hand(assistant, answer_of(question, WRONG[0]), plain_mark(2))
        return suggest(*arguments, **options)

    score_by_hand(assistant, answer_of(question, RIGHT[0]), plain_mark(10))
    monkeypatch.setattr(suggesting, "suggest_from", interrupted)
    do_job_now("suggestions", question.pk)
    assert is_stale(Workspace.objects.get())
    do_job_now("suggestions", question.pk)
    assert not is_stale(Workspace.objects.get())


def test_a_refresh_that_an_erasure_overtakes_stores_nothing(question, assistant, monkeypatch):
    suggest = suggesting.suggest_from

    def overtaken(*arguments, **options):
        forget_words(question.answers.first(), blank, Names.of([]))
        return suggest(*arguments, **options)

    monkeypatch.setattr(suggesting, "suggest_from", overtaken)
    teach(assistant, question)
    assert not StoredSuggestion.objects.exists()


def test_an_encoder_that_is_gone_is_reported(question, assistant):
    question.assignment.runs.update(method="withdrawn")
    teach(assistant, question)
    assert "cannot compare answers with “withdrawn”" in Workspace.objects.get().error


def test_two_markers_are_given_different_answers(question, assistant, instructor):
    first, second, third = most_useful_first(question)[:3]
    assert claim_most_useful(assistant, question) == first
    assert claim_most_useful(instructor, question) == second
    assert claim_most_useful(assistant, question, passed=[first.pk]) == third


@pytest.mark.parametrize("given", [[0, 10, 10, 10, 10], [7, 7, 7, 7, 7, 7, 3]])
def test_fine_tuning_starts_after_five_scores_of_which_two_differ(course, assistant, monkeypatch, given):
    monkeypatch.setattr(training, "why_unavailable", lambda name: None)
    monkeypatch.setattr("peerassess.runs.control.why_unavailable", lambda name: None)
    question = make_quiz(course, groups=None, encoder="xlm-r-finetuned")
    assignment = question.assignment
    assert len(training.answers_to_train_on(assignment)[question.pk]) == 5
    for value in given:
        assert not assignment.runs.exists()
        answer = claim_most_useful(assistant, question)
        assert answer.pk in training.answers_to_train_on(assignment)[question.pk]
        score_by_hand(assistant, answer, plain_mark(value))
    assert list(assignment.runs.values_list("method", "state")) == [("xlm-r-finetuned", "queued")]
    assert training.answers_to_train_on(assignment) == {}


@needs_neural
def test_five_scores_lead_to_groups_and_suggestions_from_a_fine_tuned_model(course, assistant):
    question = make_quiz(course, RIGHT[:4] + LOST, groups=None, encoder="xlm-r-finetuned")
    for _ in range(5):
        answer = claim_most_useful(assistant, question)
        score_by_hand(assistant, answer, plain_mark(WORTH[answer.text]))
    run = execute(question.assignment.runs.get())
    catch_up(question)
    do_job_now("suggestions", question.pk)
    assert sorted(run.question_runs.get().trained_on) == ids_of(question, scores(question))
    assert question.answers.filter(group_placement__isnull=False).count() == 8
    assert len(suggested(question)) == 3
