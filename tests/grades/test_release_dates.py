"""Releasing on a date: what stops it, whom it holds back, and what happens meanwhile."""

from datetime import timedelta
from decimal import Decimal
from unittest import mock

import pytest
from django.utils import timezone

from peerassess.assignments.models import Assignment, Excusal
from peerassess.courses.lifecycle import set_archived
from peerassess.courses.models import Team
from peerassess.grades.appeals import override_on_appeal, raise_appeal
from peerassess.grades.models import AutoRelease, GradeComponent, Override, Release
from peerassess.grades.releasing import automatic
from peerassess.grades.releasing.held_back import count_without_result, held_students
from peerassess.grades.releasing.releases import cancel_release
from peerassess.grades.teammates.decisions import approve_factors, fingerprint_of
from peerassess.grades.teammates.rating import rate_teammates
from peerassess.grades.teammates.teams import rated_teams
from peerassess.jobs.attempts import claim_job, do_job_now
from peerassess.jobs.kinds import job_kinds
from peerassess.lms.merging.merge import merge_students, preview_merge
from peerassess.lms.transfers.grade_tables import GradeTable
from peerassess.refusals import Conflict, Refused
from peerassess.reviews.feedback import flag_review
from peerassess.reviews.moderation import resolve_flag
from peerassess.runs.control import cancel_run
from peerassess.runs.models import QuestionRun
from peerassess.workflows.timing import change_assignment, extend_by_days
from tests.api.clients import Caller, error_of
from tests.factories import make_assignment, make_member, make_review, make_students, make_submission
from tests.forms import form_data
from tests.grades.classes import give_score, make_class, make_run, release
from tests.jobs.helpers import work_off
from tests.jobs.samples import a_passback
from tests.pages import text_of
from tests.reviews.pages import url

pytestmark = pytest.mark.both_databases
DAY = timedelta(days=1)


def just_now():
    return timezone.now() - timedelta(seconds=1)


def let_workers_finish():
    kinds = ("auto-release", "run", "release")
    while any(job_kinds()[kind].due_ids() for kind in kinds):
        work_off(*kinds)


def until_the_release_is_asked_for(assignment):
    work_off("auto-release", "run", "auto-release")
    return assignment.releases.get(state="under-way")


def outcome(assignment):
    return AutoRelease.objects.filter(assignment=assignment).values_list("state", "obstacles").first()


def shown(assignment):
    return set(assignment.released_grades.current().values_list("member", flat=True))


def held(assignment):
    return {each.student: each.matters for each in held_students(Assignment.objects.get(pk=assignment.pk))}


def ids(students):
    return {each.pk for each in students}


def flag_a_review_of_the_first(group):
    """Its writer is the last student."""
    return flag_review(
        group.students[0], group.submissions[0].reviews.get(grader=group.students[-1]), "Rude."
    )


@pytest.fixture
def instructor(course):
    return make_member(course, "instructor", email="elena@example.edu")


@pytest.fixture
def group(course, instructor):
    return make_class(course, auto_release_at=just_now())


@pytest.fixture
def assignment(group):
    return group.assignment


def test_nothing_happens_before_the_date(course):
    assignment = make_class(course, auto_release_at=timezone.now() + DAY).assignment
    let_workers_finish()
    assert (outcome(assignment), shown(assignment), assignment.runs.count()) == (None, set(), 1)


def test_it_releases_a_fresh_run_and_tells_each_instructor_once(group, assignment, course, deliver):
    make_member(course, "assistant", email="assistant@example.edu")
    make_member(course, "instructor", email="second@example.edu")
    group.set_result(grade=1)
    let_workers_finish()
    assert (outcome(assignment), shown(assignment)) == (("released", []), ids(group.students))
    assert {each.author for each in assignment.released_grades.all()} == {7}
    letters = deliver()
    assert sorted(each.to[0] for each in letters) == ["elena@example.edu", "second@example.edu"]
    assert "released for 4 students" in letters[0].body

    give_score(course.members.get(role="assistant"), group.answer(), 3)
    do_job_now("auto-release", assignment.pk)
    let_workers_finish()
    assert (assignment.releases.count(), deliver()) == (1, [])


def test_a_flag_holds_back_author_and_reviewer_until_an_instructor_releases_them(
    group, assignment, instructor, client_of, deliver
):
    author, *others, reviewer = group.students
    flag = flag_a_review_of_the_first(group)
    let_workers_finish()
    assert shown(assignment) == ids(others)
    assert held(assignment) == {author: ["flag"], reviewer: ["flagged-review"]}
    (letter,) = deliver()
    assert "with 2 held back" in letter.subject
    assert f"{author.name}: A review of their work is flagged" in letter.body
    for student in (author, reviewer):
        page = text_of(client_of(student).get(url("result", assignment)))
        assert "Yours follows when staff have dealt with" in page
        assert "Clear and correct" not in page
        assert "flag" not in page
    staff = client_of(instructor)
    assert "2 students" in text_of(staff.get("/"))

    resolve_flag(instructor, flag)
    let_workers_finish()
    assert held(assignment) == {author: [], reviewer: []}
    assert "Release the 2 who are ready" in text_of(staff.get(url("staff-grades", assignment)))
    check = url("staff-grades-release", assignment) + "?hold=back"
    staff.post(check, form_data(staff.get(check), "seen"))
    assert (shown(assignment), held(assignment)) == (ids(group.students), {})
    assert "held back" not in text_of(staff.get("/"))


def test_no_grade_an_appeal_and_a_report_hold_back_but_an_excusal_does_not(
    group, assignment, course, instructor
):
    absent, excused = make_students(course, 2)
    Excusal.objects.create(assignment=assignment, member=excused)
    appealing, reported = group.students[:2]
    release(instructor, assignment, appealing)
    raise_appeal(appealing, assignment, assignment.questions.get().pk, "Look again.")
    before = assignment.released_grades.get()
    Override.objects.create(assignment=assignment, member=appealing, part="final", value=2)
    assignment.reviews.create(submission=group.submissions[1], grader=group.students[2], state="declined")
    let_workers_finish()
    assert held(assignment) == {absent: ["no-grade"], appealing: ["appeal"], reported: ["report"]}
    assert shown(assignment) == ids([excused, appealing, *group.students[2:]])
    assert assignment.released_grades.current().get(member=appealing) == before


def test_deciding_an_appeal_leaves_its_student_among_the_held_back(group, assignment, instructor):
    first = group.students[0]
    group.set_result(grade=1)
    release(instructor, assignment, first)
    appeal = raise_appeal(first, assignment, None, "Look again.")
    let_workers_finish()
    assert held(assignment) == {first: ["appeal"]}
    give_score(instructor, group.submissions[0].answers.get(), 2)
    override_on_appeal(instructor, appeal, GradeComponent.GRADER, Decimal("1.23"), "Agreed.")
    assert held(assignment) == {first: []}
    release(instructor, Assignment.objects.get(), first)
    give_score(instructor, group.submissions[0].answers.get(), 3)
    assert held(assignment) == {}


def test_a_student_stays_held_back_when_their_row_is_merged(group, assignment, course, instructor):
    flag_a_review_of_the_first(group)
    let_workers_finish()
    kept, other = make_member(course), group.students[0]
    merge_students(instructor, kept, other, preview_merge(kept, other).fingerprint)
    assert held(assignment) == {kept: ["flag"], group.students[-1]: ["flagged-review"]}
    assert count_without_result([assignment]) == {assignment.pk: 2}


def test_an_extension_that_outlasts_the_date_holds_back_its_student_alone(
    group, assignment, course, instructor, client_of
):
    late = make_member(course)
    extend_by_days(instructor, assignment, late, hand_in_days=10, review_days=10)
    let_workers_finish()
    assert (shown(assignment), held(assignment)) == (ids(group.students), {late: ["no-grade"]})
    assert "Hand in" in text_of(client_of(late).get(url("work", assignment)))


def test_an_export_of_released_grades_leaves_the_held_back_empty(group, assignment, course):
    flag_a_review_of_the_first(group)
    let_workers_finish()
    header, rows = GradeTable(course, assignment, released=True, on_progress=print).plain()
    by_name = {row[header.index("name")]: dict(zip(header, row, strict=True)) for row in rows}
    waiting, done = (by_name[each.name] for each in group.students[:2])
    assert (waiting["points"], waiting["reason"], done["status"]) == (None, "Not released", "graded")


@pytest.mark.slow
def test_a_platform_gets_no_grade_of_the_held_back(db, request):
    work = a_passback(request)
    assignment = Assignment.objects.get()
    ana = assignment.course.members.students().get()
    work_off("passback")
    raise_appeal(ana, Assignment.objects.get(), None, "Look again.")
    assignment.overrides.update(value=3)
    Override.objects.create(assignment=assignment, member=make_member(ana.course), part="final", value=5)
    Assignment.objects.update(mode="staff", auto_release_at=timezone.now())
    let_workers_finish()
    work_off("passback")
    assert (outcome(assignment), held(assignment)) == (("released", []), {ana: ["appeal"]})
    assert work.is_done_once()


@pytest.mark.parametrize(
    ("change", "obstacles"),
    [
        ({"review_by": DAY}, ["reviewing-open"]),
        ({"late_until": DAY}, ["hand-in-open"]),
        ({"submit_by": DAY, "review_by": 2 * DAY}, ["hand-in-open", "reviewing-open"]),
        ({"helpfulness_weight": 30, "rating_days": 3}, ["rating-open"]),
        ({"published_at": timedelta()}, ["unpublished"]),
    ],
)
def test_a_serious_warning_stops_everything_and_is_named(
    group, assignment, instructor, client_of, deliver, change, obstacles
):
    dated = {name: timezone.now() + each for name, each in change.items() if isinstance(each, timedelta)}
    Assignment.objects.update(**change | dated)
    let_workers_finish()
    assert (outcome(assignment), shown(assignment)) == (("stopped", obstacles), set())
    labels = [str(automatic.ReleaseObstacle(each).label) for each in obstacles]
    (letter,) = deliver()
    assert "were not released" in letter.subject
    assert all(label in letter.body for label in labels)
    assert " ".join(labels) in text_of(client_of(instructor).get(url("staff-overview", assignment)))
    assert "planned for" not in text_of(client_of(group.students[0]).get(url("result", assignment)))


def test_staff_scores_that_moved_the_class_far_stop_it(assignment):
    work_off("auto-release", "run")
    QuestionRun.objects.update(parameters={"staff_move": 1.0})
    let_workers_finish()
    assert (outcome(assignment), shown(assignment)) == (("stopped", ["moved-far"]), set())


@pytest.mark.parametrize("ending", ["failed", "cancelled"])
def test_an_older_run_never_stands_in_for_one_that_did_not_finish(assignment, ending):
    work_off("auto-release")
    run = assignment.runs.get(state="queued")
    cancel_run(run) if ending == "cancelled" else claim_job("run", run.pk).fail("Out of memory.")
    let_workers_finish()
    assert (outcome(assignment), shown(assignment)) == (("stopped", ["run-failed"]), set())


def test_without_any_review_nothing_is_released(course):
    assignment = make_assignment(course, "grading", auto_release_at=just_now())
    make_submission(assignment, make_member(course))
    let_workers_finish()
    assert outcome(assignment) == ("stopped", ["no-run"])


def test_a_review_that_arrives_during_the_run_starts_another(group, assignment):
    work_off("auto-release", "run")
    make_review(group.submissions[0], group.students[1])
    let_workers_finish()
    assert (outcome(assignment), assignment.runs.count()) == (("released", []), 3)


def test_it_gives_up_when_scores_keep_changing(group, assignment, instructor):
    for value in range(automatic.MAX_RESTARTS + 1):
        work_off("auto-release")
        make_run(assignment)
        assignment.runs.filter(state="queued").update(state="finished", snapshot_at=just_now())
        give_score(instructor, group.answer(), value)
    let_workers_finish()
    assert (outcome(assignment), shown(assignment)) == (("stopped", ["outdated"]), set())


def test_a_flag_raised_at_the_last_moment_still_holds_back(group, assignment):
    asked = until_the_release_is_asked_for(assignment)
    flag_a_review_of_the_first(group)
    let_workers_finish()
    assert Release.objects.get(pk=asked.pk).state == "outdated"
    assert (outcome(assignment), shown(assignment)) == (("released", []), ids(group.students[1:3]))


def test_a_release_that_is_cancelled_stays_so(assignment, instructor):
    until_the_release_is_asked_for(assignment)
    cancel_release(instructor, assignment)
    let_workers_finish()
    assert (outcome(assignment), shown(assignment)) == (("stopped", ["release-failed"]), set())


def test_grades_that_are_out_are_reported_so_though_the_last_step_fails(group, assignment, deliver):
    until_the_release_is_asked_for(assignment)
    work_off("release")
    claim_job("auto-release", assignment.pk).fail("The worker stopped responding.")
    assert outcome(assignment) == ("released", [])
    assert ["are released" in each.subject for each in deliver()] == [True]


@pytest.mark.parametrize("later", [None, DAY])
@pytest.mark.parametrize("steps", [1, 2, 3])
def test_moving_or_removing_the_date_calls_off_what_it_began(assignment, instructor, deliver, later, steps):
    work_off(*("auto-release", "run", "auto-release")[:steps])
    claimed = claim_job("auto-release", assignment.pk) or (
        steps == 3 and claim_job("release", assignment.releases.get().pk)
    )
    change_assignment(instructor, assignment, auto_release_at=later and timezone.now() + later)
    if claimed:
        claimed.perform()
    let_workers_finish()
    assert (outcome(assignment), shown(assignment), deliver()) == (None, set(), [])


def test_a_new_date_tries_again_after_a_stop(group, assignment, instructor, deliver):
    Assignment.objects.update(published_at=timezone.now())
    let_workers_finish()
    change_assignment(instructor, assignment, auto_release_at=timezone.now() + DAY)
    Assignment.objects.update(auto_release_at=timezone.now())
    let_workers_finish()
    assert (outcome(assignment), len(deliver())) == (("released", []), 2)


def test_saving_other_settings_does_not_release_again(group, assignment, instructor):
    let_workers_finish()
    change_assignment(instructor, assignment, points=50, auto_release_at=assignment.auto_release_at)
    let_workers_finish()
    assert assignment.releases.count() == 1


def test_an_instructors_earlier_release_replaces_the_date(course, instructor):
    group = make_class(course, auto_release_at=timezone.now() + DAY)
    release(instructor, group.assignment)
    give_score(instructor, group.answer(), 1)
    Assignment.objects.update(auto_release_at=just_now())
    let_workers_finish()
    assert (outcome(group.assignment), Release.objects.count()) == (("replaced", []), 1)


def test_an_instructor_who_releases_during_the_run_wins(assignment, instructor, deliver):
    work_off("auto-release", "run")
    claimed = claim_job("auto-release", assignment.pk)
    release(instructor, assignment)
    claimed.perform()
    let_workers_finish()
    assert (outcome(assignment), Release.objects.count(), deliver()) == (("replaced", []), 1, [])


def test_an_instructor_who_comes_just_too_late_is_told(group, assignment, instructor):
    until_the_release_is_asked_for(assignment)
    with pytest.raises(Conflict, match="being released right now"):
        release(instructor, assignment)
    let_workers_finish()
    assert (outcome(assignment), shown(assignment)) == (("released", []), ids(group.students))


@pytest.mark.parametrize("steps", [0, 2, 3])
def test_an_archived_course_releases_nothing_even_once_it_is_restored(assignment, instructor, deliver, steps):
    work_off(*("auto-release", "run", "auto-release")[:steps])
    set_archived(instructor, True)
    let_workers_finish()
    set_archived(instructor, False)
    let_workers_finish()
    assert (outcome(assignment), shown(assignment), deliver()) == (("stopped", ["archived"]), set(), [])


def test_where_staff_grade_it_needs_no_run_and_waits_for_the_unscored(course, instructor, deliver):
    assignment = make_assignment(course, "grading", mode="staff", auto_release_at=just_now())
    scored, unscored = make_students(course, 2)
    answers = [make_submission(assignment, each).answers.get() for each in (scored, unscored)]
    let_workers_finish()
    assert outcome(assignment) == ("stopped", ["nobody-ready"])
    assert f"{unscored.name}: No grade" in deliver()[0].body

    give_score(instructor, answers[0], 8)
    automatic.forget_release_date(assignment)
    let_workers_finish()
    assert (shown(assignment), held(assignment)) == ({scored.pk}, {unscored: ["no-grade"]})
    assert not assignment.runs.exists()


@pytest.mark.parametrize("gives_credit", [True, False])
def test_a_round_without_grades_releases_only_its_credit(course, gives_credit):
    group = make_class(course, mode="feedback", gives_credit=gives_credit, auto_release_at=just_now())
    let_workers_finish()
    finals = [each.final for each in group.assignment.released_grades.current()]
    assert finals == ([10] * 4 if gives_credit else [])


@pytest.mark.parametrize("is_approved", [True, False])
def test_a_date_approves_no_teammate_factor(course, instructor, is_approved):
    assignment = make_assignment(
        course, "grading", mode="staff", in_teams=True, rates_teammates=True, teammate_days=30
    )
    teams = [Team.objects.create(course=course, name=name) for name in ("Even", "Uneven")]
    even, uneven = pairs = [make_students(course, 2, team=team) for team in teams]
    for team, pair in zip(teams, pairs, strict=True):
        give_score(instructor, make_submission(assignment, *pair, team=team).answers.get(), 8)
    for rater in uneven:
        rate_teammates(rater, assignment, {uneven[0].pk: 4, uneven[1].pk: 2})
    Assignment.objects.update(teammate_days=3, auto_release_at=just_now())
    assignment.refresh_from_db()
    if is_approved:
        approve_factors(instructor, assignment, fingerprint_of(rated_teams([assignment])))
    let_workers_finish()
    assert held(assignment) == ({} if is_approved else {each: ["factor"] for each in uneven})
    assert shown(assignment) == ids(even + uneven if is_approved else even)


@pytest.mark.parametrize(
    ("fields", "days", "reason"),
    [
        ({}, -1, "has passed"),
        ({}, 12, "must come after"),
        ({"helpfulness_weight": 30, "rating_days": 3}, 14, "must come after"),
        ({"mode": "feedback"}, 20, "no grades to release"),
    ],
)
def test_a_date_that_could_not_work_is_refused(course, instructor, fields, days, reason):
    assignment = make_assignment(course, **fields)
    with pytest.raises(Refused, match=reason):
        change_assignment(instructor, assignment, auto_release_at=timezone.now() + days * DAY)


def test_a_deadline_that_is_moved_past_the_date_warns_in_time(course, instructor, client_of):
    assignment = make_assignment(course, auto_release_at=timezone.now() + 14 * DAY)
    change_assignment(instructor, assignment, review_by=timezone.now() + 15 * DAY)
    assert "must come after" in text_of(client_of(instructor).get(url("staff-overview", assignment)))


def test_through_the_api(course, instructor):
    group = make_class(course)
    caller, at = Caller(instructor), {"assignment_id": group.assignment.public_id}
    flag = flag_a_review_of_the_first(group)
    too_early = caller.send("change_assignment", {"auto_release_at": just_now().isoformat()}, **at)
    assert error_of(too_early) == (400, "refused")
    date = timezone.now() + DAY
    caller.do("change_assignment", {"auto_release_at": date.isoformat()}, **at)
    assert caller.do("get_auto_release", **at)["state"] is None

    with mock.patch.object(automatic.timezone, "now", return_value=date):
        let_workers_finish()
    said = caller.do("get_auto_release", **at)
    assert (said["state"], said["obstacles"]) == ("released", [])
    assert {each["member"]: each["open"] for each in said["held_back"]} == {
        group.students[0].pk: ["flag"],
        group.students[-1].pk: ["flagged-review"],
    }

    resolve_flag(instructor, flag)
    seen = caller.do("preview_release", {"holds_back": True}, **at)["fingerprint"]
    assert caller.do("release_grades", {"fingerprint": seen, "holds_back": True}, **at)["total"] == 2
    assert caller.do("get_auto_release", **at)["held_back"] == []
