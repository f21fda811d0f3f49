import csv
from decimal import Decimal
from io import StringIO

from django.urls import reverse

from peerassess.runs.control import start_run
from peerassess.runs.execution import execute
from tests.factories import make_assignment, make_member, make_review, make_students, make_submission
from tests.forms import form_data
from tests.grades.classes import give_score, make_class, make_run
from tests.pages import rows_of, text_of


def url(route, assignment, *ids):
    return reverse(route, args=[assignment.public_id, *ids])


def release_through(client, assignment):
    """The rows that the instructor saw before pressing the button."""
    page = url("staff-grades-release", assignment)
    preview = client.get(page)
    assert "Released." in text_of(client.post(page, form_data(preview, "seen"), follow=True))
    return rows_of(preview)


def test_unreviewed_work_goes_to_staff(course, instructor, client_of):
    group = make_class(course)
    assignment, staff = group.assignment, client_of(instructor)
    lonely, thin = make_member(course, name="Lonely Lou"), make_member(course, name="Thin Theo")
    unreviewed = make_submission(assignment, lonely, text="Admissible means optimistic.")
    make_review(unreviewed, group.students[0], state="leased")
    make_review(unreviewed, group.students[1], state="expired")
    make_review(make_submission(assignment, thin), group.students[2])
    execute(start_run(assignment, "grading"))

    queue = text_of(staff.get(url("staff-queue", assignment)))
    assert "Too few reviews Thin Theo" in queue
    assert "Too few reviews Lonely Lou" in queue or "Estimate to confirm Lonely Lou" in queue
    grades = url("staff-grades", assignment) + "?q=Lonely"
    assert rows_of(staff.get(grades))[0][1] == "No grade"

    answer = unreviewed.answers.get()
    page = staff.post(url("staff-queue-take", assignment, answer.pk)).url
    staff.post(page, {f"q{answer.question_id}-value": "8"})
    assert rows_of(staff.get(grades))[0][1] == "8"
    assert "Lonely Lou" not in text_of(staff.get(url("staff-queue", assignment)))


def test_skipped_reviews_cost_the_grader(course, instructor, client_of):
    assignment = make_assignment(course, "grading", reviews_required=4)
    students = make_students(course, 5)
    work = [make_submission(assignment, student) for student in students]
    for number, grader in enumerate(students):
        for step in range(1, 2 if number == 0 else 5):
            make_review(work[(number + step) % 5], grader, score=5 + (number + step) % 5)
    run = execute(start_run(assignment, "grading"))
    release_through(client_of(instructor), assignment)

    accuracy = run.grader_results.get(grader=students[0]).grade
    lazy, diligent = (each.released_grades.get().grader for each in students[:2])
    assert accuracy > 5
    assert abs(lazy - Decimal(accuracy) / 4) <= Decimal("0.01")
    assert diligent > 3 * lazy
    page = text_of(client_of(students[0]).get(url("result", assignment)))
    assert "Reviews done: 1 of 4." in page
    assert f"They earned {round(accuracy, 2):g} for accuracy" in page


def test_zero_is_not_missing(course, instructor, client_of):
    assignment, staff = make_assignment(course, "grading", mode="staff"), client_of(instructor)
    absent, zero = make_member(course, name="Absent Abe"), make_member(course, name="Zero Zoe")
    give_score(instructor, make_submission(assignment, zero).answers.get(), 0)

    for rows in (
        rows_of(staff.get(url("staff-grades", assignment))),
        release_through(staff, assignment),
        rows_of(staff.get(reverse("staff-gradebook", args=[course.public_id]))),
    ):
        assert [row[:2] for row in rows] == [["Absent Abe", "No grade"], ["Zero Zoe", "0"]]
    for student, shown in [(absent, "No grade"), (zero, "0")]:
        record = staff.get(reverse("staff-gradebook-student", args=[course.public_id, student.pk]))
        assert rows_of(record)[0][2] == shown
        assert f"Final grade {shown} " in text_of(client_of(student).get(url("result", assignment)))
    for export in (url("staff-grades-export", assignment), url("staff-gradebook-export", course)):
        for released in ("yes", "no"):
            download = staff.post(export, {"file_format": "csv", "released": released})
            header, *rows = csv.reader(StringIO(download.getvalue().decode("utf-8-sig")))
            print(header, rows)

    staff.post(url("staff-grades-zero", assignment))
    assert release_through(staff, assignment) == [["Absent Abe", "No grade → 0", "No grade → 0", ""]]
    assert "Final grade 0 " in text_of(client_of(absent).get(url("result", assignment)))


def test_released_grade_stays_put(course, instructor, client_of):
    group = make_class(course)
    assignment, staff, student = group.assignment, client_of(instructor), client_of(group.students[0])
    give_score(instructor, group.answer(), 8, "Well put.")
    release_through(staff, assignment)
    released = text_of(student.get(url("result", assignment)))
    assert "Final grade 8.2 " in released

    run = make_run(assignment)
    run.grader_results.filter(grader=group.students[0]).update(grade=4)
    give_score(instructor, group.answer(), 6, "On second thoughts.")
    override = {"part": "final", "value": "2", "reason": "Copied."}
    staff.post(url("staff-grades-override", assignment, group.students[0].pk), override)
    assert text_of(student.get(url("result", assignment))) == released

    affected = release_through(staff, assignment)
    assert [row[:4] for row in affected] == [[group.students[0].name, "8 → 6", "9 → 4", "8.2 → 2"]]
    now = text_of(student.get(url("result", assignment)))
    assert "Final grade 2 " in now
    assert "On second thoughts." in now
