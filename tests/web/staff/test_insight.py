from datetime import date, timedelta
from decimal import Decimal

import pytest
from django.urls import reverse
from django.utils import timezone

from peerassess.assignments.items import staff_mark
from peerassess.assignments.marks import plain_mark, rubric_mark
from peerassess.grades import gradebook
from peerassess.grades.computed import grades_of
from peerassess.grades.models import GradeComponent
from peerassess.grades.overrides import override_grade, set_excused
from peerassess.insight.weeks import CriterionTrend, WeekMean
from peerassess.reviews.models import StaffScore
from peerassess.reviews.staff_scores import score_answer
from peerassess.workflows.item_changes import add_item
from tests.api.clients import Caller, error_of
from tests.factories import (
    dates_in,
    make_assignment,
    make_member,
    make_review,
    make_students,
    make_submission,
)
from tests.grades.classes import give_score, make_run, release
from tests.items.classes import make_items, tick
from tests.pages import rows_of, text_of


@pytest.fixture
def page(client_of, assistant):
    return lambda route, owner, **query: client_of(assistant).get(
        reverse(route, args=[owner.public_id]), query
    )


@pytest.fixture
def api(assistant):
    return Caller(assistant).do


def weeks_ago(course, weeks, **fields):
    dates = {name: when and when - timedelta(weeks=weeks) for name, when in dates_in("grading").items()}
    return make_assignment(course, "grading", **{"title": f"{weeks} weeks ago"} | dates | fields)


def levels(question, *titles):
    return [
        each.levels.get(title=title).pk for each, title in zip(question.criteria.all(), titles, strict=True)
    ]


def review(work, grader, *titles, **fields):
    answer = work.answers.get()
    make_review(work, grader, **fields).scores.update(levels=levels(answer.question, *titles))


def test_the_weakest_criterion_comes_first_with_answers_that_failed_it(course, instructor, page, api):
    assignment, (ana, ben, cy) = make_assignment(course, "grading", rubric=True), make_students(course, 3)
    question = assignment.questions.get()
    muddled, clear = (
        make_submission(assignment, ana, text="Um."),
        make_submission(assignment, ben, text="Lucid."),
    )
    review(muddled, ben, "Fully", "Missing")
    review(muddled, cy, "Fully", "Partly")
    review(clear, ana, "Fully", "Fully")
    review(clear, cy, "Partly", "Fully")
    review(clear, make_member(course), "Missing", "Missing", excluded_at=timezone.now())
    score_answer(instructor, clear.answers.get(), rubric_mark(question, levels(question, "Fully", "Fully")))

    ids = {"assignment_id": assignment.public_id}
    found = api("get_insight", **ids)["criteria"]
    assert [(each["title"], each["overall"]["mean"], each["overall"]["low_share"]) for each in found] == [
        ("Clarity", 6.25, 0.5),
        ("Correctness", 8.75, 0.25),
    ]
    assert [each["count"] for each in found[0]["by_staff"]["levels"]] == [0, 0, 1]
    # One of two reviewers faulted the clear answer's correctness, but staff did not.
    assert api("get_failed_answers", **ids, question_id=question.pk)["by_criterion"] == {
        str(found[0]["criterion"]): [muddled.answers.get().pk],
        str(found[1]["criterion"]): [],
    }
    shown = text_of(page("staff-insight", assignment))
    assert "Clarity 50% of scores gave half the points or less" in shown
    assert "Um." in shown
    assert "Lucid." not in shown


def test_items_count_the_scores_that_stand(course, instructor, assistant, page, api):
    assignment = make_assignment(course, "grading", mode="staff")
    question = assignment.questions.get()
    cites = add_item(instructor, question, "Cites a source", Decimal(1))
    omits = add_item(instructor, question, "Omits ductility", Decimal(-1))
    question.refresh_from_db()
    texts = ["Strong.", "strong.", "", "Bends."]
    answers = [make_submission(assignment, make_member(course), text=text).answers.get() for text in texts]
    for answer in answers:
        score_answer(assistant, answer, staff_mark(question, items=[omits.pk]))
    score_answer(instructor, answers[3], staff_mark(question, items=[cites.pk]))

    ids = {"assignment_id": assignment.public_id}
    assert [
        (each["text"], each["ticked"], each["failed"]) for each in api("get_insight", **ids)["items"]
    ] == [
        ("Cites a source", 1, 3),
        ("Omits ductility", 3, 3),
    ]
    examples = api("get_failed_answers", **ids, question_id=question.pk)["by_item"]
    assert examples[str(omits.pk)] == [answers[0].pk]  # Neither its twin nor the blank one.
    assert "Omits ductility Ticked in 3 of 4 75%" in text_of(page("staff-insight", assignment))


@pytest.mark.parametrize(
    ("points", "none_applies", "failed"),
    [((-1, 0, 1), 10, [1, 0, 0]), ((1, 0, -1), 0, [2, 0, 1])],
    ids=["from full marks", "from zero"],
)
def test_remarks_bonuses_and_typed_scores_are_nobodys_failure(
    course, instructor, page, api, points, none_applies, failed
):
    assignment = make_assignment(course, "grading", mode="staff")
    question = assignment.questions.get()
    items = make_items(instructor, question, *points)
    with_all, with_remark, with_none, typed = (
        make_submission(assignment, make_member(course), text=text).answers.get() for text in "ABCD"
    )
    tick(instructor, with_all, *items)
    tick(instructor, with_remark, items[1])
    give_score(instructor, with_none, none_applies)
    give_score(instructor, typed, 9)

    ids = {"assignment_id": assignment.public_id}
    found = sorted(api("get_insight", **ids)["items"], key=lambda each: each["item"])
    assert [(each["failed"], each["scores"]) for each in found] == [(count, 3) for count in failed]
    examples = api("get_failed_answers", **ids, question_id=question.pk)["by_item"]
    assert [len(examples[str(each.pk)]) for each in items] == failed
    assert "Fault 2 Ticked in 2 of 3 A remark or a bonus" in text_of(page("staff-insight", assignment))


def test_markers_are_compared_only_on_the_same_answers(course, instructor, assistant, page, api):
    assignment = make_assignment(course, "grading")
    work = [make_submission(assignment, each) for each in make_students(course, 4)]
    first, second, alone, copied = (each.answers.get() for each in work)
    for marker, answer, value in [(assistant, first, 9), (instructor, first, 5), (assistant, second, 6)]:
        give_score(marker, answer, value)
    give_score(instructor, second, 7)
    give_score(assistant, alone, 0)
    give_score(assistant, copied, 9)
    score_answer(instructor, copied, plain_mark(0), StaffScore.Origin.PENALTY)
    make_review(work[2], make_member(course), 2)

    found = api("get_insight", assignment_id=assignment.public_id)
    own = next(each for each in found["markers"] if each["marker"] == assistant.pk)
    assert own["to_markers"] == {"answers": 2, "mean": 1.5, "distance": 2.5}
    assert own["to_peers"] == {"answers": 1, "mean": -2, "distance": 2}
    assert found["disagreements"] == [first.pk]
    assert "+1.5 On 2 answers, 2.5 apart on average" in text_of(page("staff-insight", assignment))


def test_criteria_of_one_name_are_followed_from_week_to_week(course, page, api):
    ana, ben = make_students(course, 2)
    for weeks, clarity in ((4, "Missing"), (2, "Partly"), (2, "Fully")):
        assignment = weeks_ago(course, weeks, rubric=True)
        review(make_submission(assignment, ana), ben, "Fully", clarity)
    assignment.questions.get().criteria.filter(title="Clarity").update(title="clarity ")
    trends = api("list_criteria_by_week", course_id=course.public_id)
    assert {each["title"]: [(week["number"], week["mean"]) for week in each["weeks"]] for each in trends} == {
        "Correctness": [(1, 10), (3, 10)],
        "Clarity": [(1, 0), (3, 7.5)],
    }
    assert "Clarity +7.5 since week 1" in text_of(page("staff-term", course))


def test_a_change_is_that_between_the_means_as_shown():
    weeks = [WeekMean(1, date.min, 6.44, 1), WeekMean(2, date.max, 6.25, 1)]
    assert CriterionTrend("Clarity", weeks).change == -0.1


def graded_term(course, instructor, grades):
    """A staff-graded assignment for each of the students' grades. None hands nothing in."""
    students = {name: make_member(course, name=name) for name in grades}
    columns = list(zip(*grades.values(), strict=True))
    term = [weeks_ago(course, len(columns) - place, mode="staff") for place in range(len(columns))]
    for assignment, column in zip(term, columns, strict=True):
        for student, grade in zip(students.values(), column, strict=True):
            if grade is not None:
                give_score(instructor, make_submission(assignment, student).answers.get(), grade)
    return students, term


def test_slipping_is_falling_behind_the_class_or_ceasing_to_hand_in(course, instructor, page, api):
    students, term = graded_term(
        course,
        instructor,
        {
            **{f"Steady {number}": (9, 9, 6, 6) for number in range(6)},  # The last two weeks were hard.
            "Falling": (9, 9, 2, 2),
            "One bad week": (9, 9, 6, 0),
            "Always weak": (4, 4, 1, 1),
            "Gone": (9, 9, None, None),
            "Excused": (9, 9, None, None),
            "Extended": (9, 9, None, None),
        },
    )
    set_excused(instructor, term[3], students["Excused"], True)
    term[3].extensions.create(member=students["Extended"], submit_by=timezone.now() + timedelta(days=1))
    weeks_ago(course, 0, title="Optional")
    found = api("list_slipping_students", course_id=course.public_id)
    assert [(each["member"], len(each["missed"])) for each in found] == [
        (students["Gone"].pk, 2),
        (students["Falling"].pk, 0),
    ]
    shown = page("staff-term-slipping", course)
    assert "Gone Handed in nothing for: 2 weeks ago · 1 weeks ago" in text_of(shown)
    assert 'points="0.0,1.00 33.3,1.00"' in shown.text  # Their line ends two weeks before the others.


@pytest.mark.parametrize("later", ["credit for taking part", "only just being graded"])
def test_a_strong_student_does_not_seem_to_slip(course, instructor, api, later):
    students, _term = graded_term(course, instructor, {"Ana": (10,), "Ben": (4,), "Cy": (4,)})
    is_credit = later == "credit for taking part"
    for _ in range(2):
        settings = {"mode": "feedback", "gives_credit": True, "grader_weight": 0} if is_credit else {}
        assignment = weeks_ago(course, 0, **{"mode": "staff"} | settings)
        work = [make_submission(assignment, each) for each in students.values()]
        if not is_credit:
            give_score(instructor, work[0].answers.get(), 10)
        assert grades_of(assignment)[students["Ana"].pk].final == 10
    assert api("list_slipping_students", course_id=course.public_id) == []


def test_reviewers_are_listed_once_they_have_idled_twice(course, instructor, page):
    names = ["Absent", "Careless", "Excused", "Keen", "Once", "Quiet", "Short"]
    students = [make_member(course, name=name) for name in names]
    for weeks in (2, 1):
        assignment = weeks_ago(course, weeks, reviews_required=2)
        work = [make_submission(assignment, each) for each in students]
        written = {"Absent": 0, "Excused": 0, "Short": 1, "Once": weeks}
        for place, student in enumerate(students):
            for step in range(written.get(student.name, 2)):
                make_review(
                    work[place - step - 1], student, comment="" if student.name == "Quiet" else "Yes."
                )
        make_run(assignment).grader_results.filter(grader=students[1]).update(reason="one-score")
    set_excused(instructor, assignment, students[2], True)
    assert rows_of(page("staff-term-idling", course)) == [
        ["Absent", *["Wrote no reviews"] * 2],
        ["Careless", *["Scores did not follow the work"] * 2],
        ["Quiet", *["Wrote no comments"] * 2],
        ["Short", *["Left reviews unwritten"] * 2],
    ]


def test_whoever_joined_later_has_missed_nothing(course, api):
    gone, *others = make_students(course, 5)
    for weeks in (2, 1):
        assignment = weeks_ago(course, weeks, reviews_required=1)
        work = [make_submission(assignment, each) for each in others]
        for place, student in enumerate(others):
            make_review(work[place - 1], student)
    course.members.update(created_at=timezone.now() - timedelta(weeks=10))
    make_member(course, name="Joined today")
    for listing in ("list_slipping_students", "list_idle_reviewers"):
        assert [each["member"] for each in api(listing, course_id=course.public_id)] == [gone.pk]


@pytest.mark.parametrize("route", ["staff-term", "staff-term-slipping", "staff-term-idling"])
def test_an_empty_course_is_told_what_will_appear(course, page, route):
    assert " here " in text_of(page(route, course))


@pytest.fixture
def book(course, instructor):
    students, term = graded_term(
        course, instructor, {"Ana": (4, 6), "Ben": (None, 9), "Cy": (8, 2), "Di": (0, 0)}
    )
    set_excused(instructor, term[0], students["Di"], True)
    course.members.filter(name__in=["Ana", "Ben"]).update(section=course.sections.create(name="A"))
    return students, term


def test_the_gradebook_sorts_with_those_who_have_no_grade_last(course, book, page):
    def names(**query):
        return " ".join(row[0] for row in rows_of(page("staff-gradebook", course, **query)))

    first = book[1][0].public_id
    assert names(order=first) == "Ana Cy Ben Di"
    assert names(order=f"-{first}") == "Cy Ana Ben Di"
    assert names(order="-total") == "Ben Ana Cy Di"  # 9 of 10 is better than 10 of 20.
    assert names(order="-name") == "Di Cy Ben Ana"
    assert names(order="nonsense", section=course.sections.get().pk) == "Ana Ben"


def test_averages_count_a_zero_but_no_missing_or_excused_grade(course, book, page, api):
    assert "Class average 6 2 students 4.25 4 students 48%" in text_of(
        page("staff-gradebook", course, q="Ana")
    )
    of_section = api("get_gradebook_averages", {"section": "A"}, course_id=course.public_id)
    assert [each["points"] for each in of_section["averages"]] == [4, 7.5]
    rows = api("list_gradebook", {"section": "A", "order": "-total"}, course_id=course.public_id)
    assert [(each["points"], each["points_possible"]) for each in rows] == [(9, 10), (10, 20)]


def test_the_api_refuses_an_order_that_it_does_not_know(course, assistant):
    response = Caller(assistant).send("list_gradebook", {"order": "points"}, course_id=course.public_id)
    assert error_of(response) == (400, "refused")


def test_a_large_class_is_averaged_by_its_released_grades(course, instructor, book, page, monkeypatch):
    monkeypatch.setattr(gradebook, "MAX_LIVE_STUDENTS", 3)
    students, (first, second) = book
    release(instructor, first)
    override_grade(instructor, second, students["Di"], GradeComponent.FINAL, Decimal(10), "Oral.")
    shown = page("staff-gradebook", course, order=f"-{second.public_id}")
    assert "Class average 6 2 students No grade 60%" in text_of(shown)
    assert "count released grades only" in text_of(shown)
    assert [row[0] for row in rows_of(shown)] == ["Di", "Ben", "Ana", "Cy"]
