import pytest

from peerassess.accounts.models import AccountLink
from peerassess.reviews.models import Review
from tests.factories import make_assignment, make_course, make_member, make_review, make_submission, make_user
from tests.pages import rows_of
from tests.reviews.classes import assert_sound, reviewing_class
from tests.reviews.pages import ask, review_all, url
from tests.web.accounts.visits import PASSWORD, link_in, set_password, sign_in, who_is_in


def test_staff_see_the_whole_roster(course, assistant, client_of):
    assignment = make_assignment(course, "reviewing", reviews_required=1)
    diligent, idle, _absent = (make_member(course, name=name) for name in ("Ada", "Ben", "Cy"))
    make_member(course, name="Di", user=None)
    make_submission(assignment, diligent)
    make_review(make_submission(assignment, idle), diligent)

    def listed(show):
        rows = rows_of(client_of(assistant).get(url("staff-progress", assignment), {"show": show}))
        return {name: (work, reviews) for name, work, _when, reviews, _extension in rows}

    assert listed("") == {
        "Ada": ("Handed in", "1 of 1"),
        "Ben": ("Handed in", "0 of 1"),
        "Cy": ("Not handed in", "0 of 1"),
        "Di": ("Not handed in Has not joined", "0 of 1"),
    }
    assert (list(listed("missing")), list(listed("owing"))) == (["Cy", "Di"], ["Ben", "Cy", "Di"])
    for address in (url("staff-roster", course), url("staff-gradebook", course)):
        assert [row[0] for row in rows_of(client_of(assistant).get(address))][:4] == [
            "Ada",
            "Ben",
            "Cy",
            "Di",
        ]


def test_dropped_student_leaves_the_pool(course, instructor, client_of):
    assignment, (leaver, reviewer, other) = reviewing_class(course, 3)
    work = leaver.submissions.get()
    finished = make_review(other.submissions.get(), leaver)
    make_review(other.submissions.get(), reviewer)
    by_leaver, of_leaver = (ask(client_of(each), assignment) for each in (leaver, reviewer))
    assert of_leaver.submission == work

    client_of(instructor).post(url("staff-roster-drop", course, leaver.pk))

    assert not assignment.reviews.filter(state=Review.State.LEASED).exists()
    assert finished in assignment.reviews.done()
    assert client_of(leaver).get(url("reviews-write", assignment, by_leaver.public_id)).status_code == 404
    page = client_of(reviewer).get(url("reviews-write", assignment, of_leaver.public_id), follow=True)
    assert "Answer number 0" not in page.text
    assert review_all(client_of(other), assignment) == [reviewer.submissions.get()]
    assert_sound(assignment)

    client_of(instructor).post(url("staff-roster-restore", course, leaver.pk))
    assert review_all(client_of(other), assignment) == [work]


def password_link(client, member):
    return client.post(url("staff-roster-password", member.course, member.pk))


@pytest.mark.parametrize(
    "victim",
    [
        lambda: make_user(password=PASSWORD, is_admin=True),
        lambda: make_user(password=PASSWORD, can_teach=True),
        lambda: make_member(make_course(), user=make_user(password=PASSWORD)).user,
        lambda: make_member(make_course(), "assistant", user=make_user(password=PASSWORD)).user,
        make_user,
    ],
    ids=["admin", "instructor", "student elsewhere", "assistant elsewhere", "without a password"],
)
def test_reset_link_takes_over_nobody(course, instructor, client_of, victim):
    staff, user = client_of(instructor), victim()
    staff.post(url("staff-roster-add", course), {"name": "Victim", "role": "student"})
    member = course.members.students().get()
    client_of(user).post(link_in(staff.post(url("staff-roster-link", course, member.pk)).text))
    assert member in user.memberships.all()

    refusal = password_link(staff, member)

    assert (refusal.status_code, "in your own courses alone" in refusal.text) == (400, True)
    assert not AccountLink.objects.exists()


def test_an_instructors_password_link_works_once_and_is_logged(course, instructor, assistant, client_of):
    ada = make_member(course, user=make_user(password="the one she forgot"))
    assert password_link(client_of(assistant), ada).status_code == 404
    link = link_in(password_link(client_of(instructor), ada).text)

    assert who_is_in(set_password(link)) == who_is_in(sign_in(ada.user.username)) == ada.user

    assert set_password(link, "a second attempt").status_code == 404
    logged = [row[1:4] for row in rows_of(client_of(assistant).get(url("staff-log", course)))]
    assert logged == [
        [ada.name, "Used a password link", ada.name],
        [instructor.name, "Issued a password link", ada.name],
    ]


def test_a_kept_password_link_dies_when_the_account_opens_more(course, instructor, client_of):
    ada = make_member(course, user=make_user(password=PASSWORD))
    link = link_in(password_link(client_of(instructor), ada).text)
    make_member(make_course(), user=ada.user)
    assert set_password(link, "the instructor's own").status_code == 404


def test_a_reset_account_claims_no_place_elsewhere(course, instructor, client_of):
    user = make_user(password=PASSWORD, email="ada@example.edu", email_is_verified=True)
    ada = make_member(course, user=user)
    make_member(make_course(), "assistant", user=None, email=user.email)
    set_password(link_in(password_link(client_of(instructor), ada).text), "the instructor's own")
    assert list(user.memberships.all()) == [ada]
