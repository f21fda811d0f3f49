from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
import time_machine
from django.db import connection
from django.utils import timezone

from peerassess.grades.claims import claim
from peerassess.grades.queue import QueueFilter, QueueReason, claim_next, waiting
from peerassess.refusals import Conflict
from peerassess.reviews.feedback import flag_review
from tests.factories import make_assignment, make_member, make_review, make_submission
from tests.grades.classes import give_score, make_class


def reasons(assignment, *share):
    return [(answer.pk, answer.reason) for answer in waiting(assignment, *share)]


def unscored_answers(course, number, **fields):
    assignment = make_assignment(course, "grading", mode="staff", **fields)
    for _ in range(number):
        make_submission(assignment)
    return assignment


def test_each_answer_comes_once_with_its_most_urgent_reason(course):
    group = make_class(course, 10)
    group.set_result(0, usefulness=0.9)
    group.assignment.submissions.filter(pk=group.submissions[1].pk).update(public_id="aaaa")
    group.set_result(2, low=1, high=10)
    group.set_result(3, spread=3, low=2, high=10)
    group.submissions[4].reviews.all().delete()
    group.set_result(4, is_estimate=True, mean=None)
    group.submissions[5].reviews.filter(grader=group.students[4]).update(state="leased")
    make_review(group.submissions[6], group.students[0], state="declined")
    flag_review(group.students[7], group.submissions[7].reviews.first(), "Insulting.")
    assert reasons(group.assignment) == [(group.answer(7 - place).pk, place + 1) for place in range(8)]
    assert [each.reason for each in waiting(group.assignment)] == list(QueueReason)[:8]


def test_only_the_most_doubtful_come_and_scoring_them_brings_no_more(course, assistant):
    group = make_class(course, 21)
    for student in range(10):
        group.set_result(student, spread=3 + student / 10)
    disputed = QueueFilter(reason=QueueReason.DISAGREEMENT)
    assert set(waiting(group.assignment, disputed)) == {group.answer(8), group.answer(9)}
    give_score(assistant, group.answer(9), 5)
    assert set(waiting(group.assignment, disputed)) == {group.answer(8)}


def test_staff_scores_make_no_other_interval_look_wide(course):
    group = make_class(course)
    group.run.answer_results.update(low=5, high=9)
    for student in (0, 1):
        group.set_result(student, low=7, high=7, is_staff_scored=True)
    assert not waiting(group.assignment, QueueFilter(reason=QueueReason.WIDE))


def test_a_score_settles_everything_but_a_flag(course, assistant):
    group = make_class(course, questions=2)
    group.set_result(1, spread=4)
    flag_review(group.students[0], group.submissions[0].reviews.first(), "Insulting.")
    for answer in (group.answer(0, 0), group.answer(0, 1), group.answer(1)):
        give_score(assistant, answer, 5)
    assert reasons(group.assignment) == [(group.answer(0, 0).pk, QueueReason.FLAG)]


def test_a_tenth_calibrates_most_useful_first(course, assistant):
    group = make_class(course, 11)
    for student, usefulness in [(3, 0.9), (8, 0.8), (5, 0.7)]:
        group.set_result(student, usefulness=usefulness)
    group.assignment.submissions.filter(pk=group.submissions[8].pk).update(shuffle=-1)
    assert reasons(group.assignment) == [(group.answer(each).pk, QueueReason.CALIBRATES) for each in (3, 8)]
    give_score(assistant, group.answer(0), 5)
    assert reasons(group.assignment) == [(group.answer(3).pk, QueueReason.CALIBRATES)]


def test_too_few_reviews_is_no_reason_while_reviewing_goes_on(course):
    assignment = make_assignment(course, "reviewing")
    make_submission(assignment)
    assert reasons(assignment) == []


def test_share_by_question_and_section(course):
    assignment = unscored_answers(course, 2, questions=2)
    section = course.sections.create(name="Morning")
    answer = make_submission(assignment, section=section).answers.last()
    assert len(reasons(assignment, QueueFilter(question_id=answer.question_id))) == 3
    assert reasons(assignment, QueueFilter(answer.question_id, section.pk)) == [
        (answer.pk, QueueReason.UNSCORED)
    ]


def test_a_claim_keeps_others_off_until_it_expires(course, instructor, assistant):
    assignment = unscored_answers(course, 1)
    answer = claim_next(assistant, assignment)
    assert claim_next(assistant, assignment) == answer
    assert claim_next(instructor, assignment) is None
    with pytest.raises(Conflict):
        claim(instructor, answer)
    with time_machine.travel(timezone.now() + timedelta(minutes=31)):
        assert claim_next(instructor, assignment) == answer


def test_a_skipped_answer_is_free_for_others(course, instructor, assistant):
    assignment = unscored_answers(course, 2)
    first = claim_next(assistant, assignment)
    assert claim_next(assistant, assignment, passed=[first.pk]) != first
    assert claim_next(instructor, assignment) == first


@pytest.mark.postgresql
@pytest.mark.django_db(transaction=True)
def test_racing_assistants_never_get_the_same_answer(course):
    assignment = unscored_answers(course, 40)
    assistants = [make_member(course, "assistant") for _ in range(6)]
    start = Barrier(len(assistants))

    def work(assistant):
        taken = []
        try:
            start.wait()
            while answer := claim_next(assistant, assignment):
                taken.append(answer.pk)
                give_score(assistant, answer, 5)
        finally:
            connection.close()
        return taken

    with ThreadPoolExecutor(len(assistants)) as pool:
        taken = [pk for each in pool.map(work, assistants) for pk in each]
    assert len(taken) == len(set(taken)) == 40


@pytest.mark.postgresql
def test_postgresql_does_not_stop_to_compile_its_query(db):
    with connection.cursor() as cursor:
        cursor.execute("SHOW jit")
        assert cursor.fetchone() == ("off",)
