"""A grade changes only when someone means it to."""

from decimal import Decimal

import pytest
from django.urls import reverse
from lxml import html

import grading
from peerassess.assignments.marks import plain_mark
from peerassess.assignments.models import Level
from peerassess.grades.appeals import raise_appeal, rescore_on_appeal
from peerassess.grades.claims import holder_of
from peerassess.grades.computed import grades_of
from peerassess.grades.models import GradeComponent
from peerassess.grades.overrides import override_grade, set_excused
from peerassess.grades.releasing.pinning import released_grade
from peerassess.grades.releasing.preview import preview_release
from peerassess.reviews.feedback import flag_review
from peerassess.reviews.staff_scores import calibrating_scores
from peerassess.workflows.roster import drop
from tests.factories import make_member
from tests.forms import form_data
from tests.grades.classes import give_score, make_class, make_run, release
from tests.pages import text_of


@pytest.fixture
def group(course):
    return make_class(course)


@pytest.fixture
def client(client_of, instructor):
    return client_of(instructor)


@pytest.fixture(params=["answer page", "workspace"])
def page(request, group):
    answer = group.answer()
    if request.param == "workspace":
        return url("staff-groups-answer", group, answer.question_id, answer.pk)
    return url("staff-answer", group, answer.pk)


def url(route, group, *ids):
    return reverse(route, args=[group.assignment.public_id, *ids])


def field(group, name):
    return f"q{group.answer().question_id}-{name}"


def authors(group):
    grades = grades_of(group.assignment)
    return [grades[student.pk].author for student in group.students]


def appeal_of(group):
    return raise_appeal(group.students[0], group.assignment, group.answer().question_id, "Look again.")


def test_correcting_a_comment_keeps_the_appeals_score(group, instructor, client, page):
    give_score(instructor, group.answer(), 4)
    opened_before = form_data(client.get(page), field(group, "comment"))
    release(instructor, group.assignment)
    rescore_on_appeal(instructor, appeal_of(group), plain_mark(9), "You are right.")

    for form, comment in (opened_before, "Good."), (None, "Very good."):
        form = form or form_data(client.get(page), field(group, "comment"))
        client.post(page, form | {field(group, "comment"): comment})
        (change,) = preview_release(group.assignment).changes
        assert (change.grade.author, change.result.feedback[0].comment) == (9, comment)
    assert calibrating_scores(group.answer().question) == {group.answer().pk: 4}


def test_a_stale_score_asks_before_it_overrules_a_colleague(course, group, client, page):
    stale = form_data(client.get(page), field(group, "comment")) | {field(group, "value"): "3"}
    give_score(make_member(course, "instructor"), group.answer(), 8)

    asked = client.post(page, stale)
    assert "Someone changed this" in text_of(asked)
    assert authors(group)[0] == 8
    client.post(page, form_data(asked, field(group, "comment")))
    assert authors(group)[0] == 3


def test_identical_answers_are_offered_for_the_same_correction(group, instructor, client, page):
    for student, value in enumerate([4, 4, 4, 0]):
        give_score(instructor, group.answer(student), value)
    shown = client.get(page)
    assert "Also correct 2 identical answers that have 4" in text_of(shown)
    assert "twins" not in form_data(shown, field(group, "value"))

    client.post(page, {field(group, "value"): "6", "twins": "4.00"})
    assert authors(group) == [6, 6, 6, 0]


def test_a_stale_estimate_overrules_no_score(group, assistant, client):
    group.set_result(is_estimate=True, mean=None, grade=6.4)
    give_score(assistant, group.answer(), 9)
    assert client.post(url("staff-answer", group, group.answer().pk), {"estimate": "6.40"}).status_code == 409


@pytest.mark.parametrize(("best", "digits"), [(2, "012"), (10, "123")])
def test_a_levels_key_is_the_number_beside_it(course, client, best, digits):
    group = make_class(course, rubric=True)
    Level.objects.filter(points=2).update(points=best)
    criterion = html.fromstring(client.get(url("staff-answer", group, group.answer().pk)).text).find(
        ".//fieldset"
    )
    assert "".join(criterion.xpath(".//@data-digit")) == digits
    assert "".join(criterion.xpath(".//kbd/text()")) == ("" if best == 2 else "123")


@pytest.mark.parametrize("part", [GradeComponent.AUTHOR, GradeComponent.FINAL])
def test_an_appeal_under_an_override_changes_the_grade_or_says_why_not(group, instructor, client, part):
    student = group.students[0]
    override_grade(instructor, group.assignment, student, part, Decimal(2), "Copied.")
    release(instructor, group.assignment)
    appeal = appeal_of(group)
    page = url("staff-queue-appeal", group, appeal.pk)
    decision = {"outcome": "changed", "reply": "You are right.", field(group, "value"): "9"}

    assert "so the change would have no effect" in text_of(client.post(page, decision))
    appeal.refresh_from_db()
    assert not appeal.outcome

    client.post(page, decision | {"lifts_overrides": "on"})
    assert released_grade(group.assignment, student).final == 9
    assert preview_release(group.assignment).changes == []


def test_an_override_without_effect_says_so(group, instructor, client):
    set_excused(instructor, group.assignment, group.students[0], True)
    page = url("staff-grades-override", group, group.students[0].pk)
    said = client.post(page, {"part": "final", "value": "3", "reason": "Copied."}, follow=True).text
    assert "no effect while this student is excused" in said
    assert "Saved" not in said


def test_stale_override_forms_undo_nothing(group, instructor, client):
    student = group.students[0]
    override_grade(instructor, group.assignment, student, GradeComponent.FINAL, Decimal(2), "Copied.")
    stale = form_data(client.get(url("staff-grades-student", group, student.pk)), "reason")
    stale |= {"part": "final", "value": "3", "reason": "Partly copied."}
    override_grade(instructor, group.assignment, student, GradeComponent.FINAL, Decimal(8), "Cleared.")

    asked = client.post(url("staff-grades-override", group, student.pk), stale)
    assert "Someone changed" in text_of(asked)
    removal = {name: stale[name] for name in ("part", "overrides")}
    assert client.post(url("staff-grades-override-remove", group, student.pk), removal).status_code == 409
    assert group.assignment.overrides.get().value == 8
    client.post(url("staff-grades-override", group, student.pk), form_data(asked, "reason"))
    assert group.assignment.overrides.get().value == 3


def test_a_flagged_answer_is_claimed_by_its_name_and_its_flag_outlasts_no_score_unsaid(
    group, instructor, client
):
    flag_review(group.students[0], group.submissions[0].reviews.first(), "It calls me names.")
    queue = html.fromstring(client.get(url("staff-queue", group)).text)
    (form,) = queue.xpath(f"//button[normalize-space()='{group.students[0]}']/@form")
    page = client.post(queue.get_element_by_id(form).action).url
    assert holder_of(group.answer()) == instructor

    after = client.post(page, {field(group, "value"): "6"}, follow=True)
    assert after.redirect_chain == [(page, 302)]
    assert "The flag is still open" in after.text


def test_the_release_check_notices_another_method(group, client):
    group.assignment.runs.update(parameters={"use_text": True})
    assert "The grades are up to date" in text_of(client.get(url("staff-grades-release", group)))
    for change in ({"method": "mean"}, {"method": "consensus", "use_text": False}):
        group.assignment.course.assignments.update(**change)
        assert "The grades are out of date" in text_of(client.get(url("staff-grades-release", group)))


@pytest.mark.both_databases
def test_whoever_reviewed_only_dropped_authors_has_a_grade(group, instructor, client_of):
    for author in group.students[1:3]:
        drop(instructor, author)
    make_run(group.assignment, accuracy=8).grader_results.filter(grader=group.students[0]).delete()
    release(instructor, group.assignment)

    assert "get the class's average of 8" in text_of(client_of(group.students[0]).get(url("result", group)))
    assert released_grade(group.assignment, group.students[0]).final == Decimal("7.2")


@pytest.mark.parametrize("method", grading.METHODS)
def test_pages_promise_the_staffs_scale_only_for_methods_that_follow_it(course, client, method):
    reviews = [(grader, answer, (answer + grader % 2) % 6 + 3) for grader in range(8) for answer in range(8)]
    plain, harsh = (
        grading.grade(reviews, {}, staff, grading.Options(method=method)).answers
        for staff in ({}, dict.fromkeys(range(6), 1.0))
    )
    moves = {each.answer: each.grade for each in plain}[7] != {each.answer: each.grade for each in harsh}[7]

    group = make_class(course, method=method)
    group.run.question_runs.update(staff_scores=1)
    assert group.run.question_runs.get().is_calibrated == moves
    assert ("adjusted to how you score" in text_of(client.get(url("staff-grades-release", group)))) == moves
