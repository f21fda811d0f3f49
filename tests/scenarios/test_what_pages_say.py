"""Pages say what really happened, and what is about to."""

from django.urls import reverse

from peerassess.assignments.models import Assignment
from peerassess.courses.joining import join
from peerassess.runs.schedules import start_due_runs
from peerassess.submissions.models import Draft
from tests.factories import make_assignment, make_member, make_review, make_submission, make_user
from tests.forms import form_data
from tests.pages import rows_of, text_of


def test_a_correction_that_is_only_a_draft_says_so(course, student, client_of):
    assignment, client = make_assignment(course, "reviewing"), client_of(student)
    make_submission(assignment, student)
    review = make_review(make_submission(assignment, make_member(course)), student, score=7)
    ids, score = [assignment.public_id, review.public_id], f"q{assignment.questions.get().pk}-value"
    listing, review_url = reverse("reviews", args=ids[:1]), reverse("reviews-write", args=ids)
    assert 'data-saved="Only a draft: the earlier review counts' in client.get(review_url).text
    assert "Corrections not saved" not in text_of(client.get(listing))

    client.post(reverse("reviews-draft", args=ids), form_data(client.get(review_url), score) | {score: "3"})
    assert "Corrections not saved" in text_of(client.get(listing))
    client.post(review_url, form_data(client.get(review_url), score))
    assert "Corrections not saved" not in text_of(client.get(listing))
    assert review.scores.get().value == 3


def test_a_declined_applicant_is_told_and_may_ask_again(course, instructor, client_of, deliver):
    user = make_user(email="ada@example.edu")
    applicant, client, link = join(user, course), client_of(user), reverse("join", args=[course.join_code])
    requests = reverse("staff-roster-requests", args=[course.public_id])
    client_of(instructor).post(requests, {"action": "decline", "member": applicant.pk})

    (letter,) = deliver()
    assert (letter.to, "was declined" in letter.body) == ([user.email], True)
    assert all("was declined" in text_of(client.get(page)) for page in ("/", link))
    client.post(link)
    assert "was declined" not in text_of(client.get("/"))


def test_deleting_an_assignment_names_the_drafts_that_go_with_it(course, instructor, student, client_of):
    assignment, client = make_assignment(course), client_of(instructor)
    page, delete = (
        reverse(f"staff-setup-{name}", args=[assignment.public_id]) for name in ("copy", "delete")
    )
    stale = form_data(client.get(page), "writers")
    Draft.objects.create(
        assignment=assignment, member=student, texts={assignment.questions.get().pk: "So far"}
    )
    Draft.objects.create(assignment=assignment, member=make_member(course))

    refused = client.post(delete, stale, headers={"Referer": page}, follow=True)
    assert "Nothing was deleted" in text_of(refused)
    assert f"destroys 1 draft, with its files: {student}" in text_of(refused)
    client.post(delete, form_data(refused, "writers"))
    assert not Assignment.objects.exists()


def test_what_handing_in_rules_out_is_no_longer_offered(course, instructor, student, client_of):
    assignment, client = make_assignment(course, questions=2), client_of(instructor)

    def offered():
        pages = (
            client.get(reverse(name, args=[assignment.public_id]))
            for name in ("staff-setup", "staff-setup-copy")
        )
        text = " ".join(map(text_of, pages))
        return [
            offer in text
            for offer in ("Add a question", "Move up Delete", "a draft again", "Delete assignment")
        ]

    assert all(offered())
    make_submission(assignment, student)
    assert not any(offered())


def test_a_schedule_says_why_it_started_no_run(course, admin, client_of):
    make_assignment(course, "reviewing")
    start_due_runs()
    shown = {row[1]: row[3] for row in rows_of(client_of(admin).get(reverse("admin-schedules")))}
    skipped = [text for text in shown.values() if text.startswith("Skipped")]
    assert ["There are no final answers yet" in text for text in skipped] == [True]
    assert "Done" not in shown.values()
