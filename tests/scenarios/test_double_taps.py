"""A form that is sent twice acts once, and the second answer says what the first did."""

import re
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import pytest
from django.core.cache import cache
from django.db import connection
from django.test import Client
from django.urls import reverse

from peerassess.accounts.models import AccountLink, Token, User
from peerassess.accounts.tasks import delete_expired_cache_rows
from peerassess.courses.models import Course, PersonalLink
from peerassess.courses.personal_links import issue_personal_link
from peerassess.grades.models import Appeal
from peerassess.reviews.allocation.leases import lease_review
from peerassess.submissions.models import Version
from tests.factories import make_assignment, make_member, make_submission, make_user
from tests.forms import form_data
from tests.grades.classes import make_class, release
from tests.pages import signed_in, text_of
from tests.web.accounts.visits import PASSWORD

ACCOUNT = {"name": "Ada", "username": "ada", "password": PASSWORD, "again": PASSWORD}


@pytest.fixture(params=["the first answer is lost", "its cookies arrive"])
def double_tap(request):
    def tap(client, url, data):
        client.handler.enforce_csrf_checks = True
        cookies = deepcopy(client.cookies)
        assert client.post(url, data).status_code == 302
        if "lost" in request.param:
            client.cookies = cookies
        return client.post(url, data, follow=True)

    return tap


def ids_on(page):
    return {name: form_data(page, "form-id")[name] for name in ("form-id", "csrfmiddlewaretoken")}


def test_signing_up(double_tap, client, course, instructor):
    link = issue_personal_link(instructor, make_member(course, user=None))
    page = double_tap(client, link, ids_on(client.get(link)) | ACCOUNT)
    assert text_of(page).count(f"You are in {course}") == 1
    assert signed_in(page) == User.objects.get(username="ada")


def test_changing_the_password(double_tap, db, client_of):
    user, url = make_user(password="four unrelated words"), reverse("password-change")
    client = client_of(user)
    page = double_tap(client, url, ids_on(client.get(url)) | ACCOUNT | {"current": "four unrelated words"})
    assert ("Your password is changed" in text_of(page), signed_in(page)) == (True, user)


def test_finishing_a_review(double_tap, course, student, client_of):
    assignment = make_assignment(course, "reviewing")
    for author in (student, make_member(course)):
        make_submission(assignment, author)
    review, client = lease_review(student, assignment), client_of(student)
    url, score = (
        reverse("reviews-write", args=[assignment.public_id, review.public_id]),
        f"q{assignment.questions.get().pk}-value",
    )
    page = double_tap(client, url, form_data(client.get(url), score) | {score: "7"})
    assert text_of(page).count("Your review is saved") == 1


def kept_answers():
    with connection.cursor() as cursor:
        cursor.execute("SELECT count(*) FROM cache")
        return cursor.fetchone()[0]


def test_handing_in_needs_no_kept_answer(double_tap, course, student, client_of):
    assignment, client = make_assignment(course), client_of(student)
    url, answer = reverse("work", args=[assignment.public_id]), f"answer-{assignment.questions.get().pk}"
    for count, text in enumerate(["My answer.", "My better answer."], 1):
        data = form_data(client.get(url), answer) | {answer: text, "action": "hand-in"}
        assert double_tap(client, url, data).redirect_chain == [(url, 302)]
        assert (Version.objects.count(), kept_answers()) == (count, 0)
    double_tap(client, url, form_data(client.get(url), answer) | {answer: "Only saved.", "action": "save"})
    assert kept_answers() == 1


def test_asking_for_a_review_needs_no_kept_answer(double_tap, course, student, client_of):
    assignment, client = make_assignment(course, "reviewing"), client_of(student)
    for author in (student, make_member(course), make_member(course)):
        make_submission(assignment, author)
    data = ids_on(client.get(reverse("reviews", args=[assignment.public_id])))
    page = double_tap(client, reverse("reviews-next", args=[assignment.public_id]), data)
    address = reverse("reviews-write", args=[assignment.public_id, assignment.reviews.get().public_id])
    assert (page.redirect_chain, kept_answers()) == ([(address, 302)], 0)


def test_only_kept_answers_that_have_expired_are_deleted(db):
    cache.set("old", True, -5)
    cache.set("new", True, 60)
    assert kept_answers() == 2
    delete_expired_cache_rows()
    assert (kept_answers(), cache.get("new")) == (1, True)


def test_sending_an_appeal(double_tap, course, instructor, client_of):
    group = make_class(course)
    release(instructor, group.assignment)
    client, ids = client_of(group.students[0]), [group.assignment.public_id]
    data = ids_on(client.get(reverse("result", args=ids))) | {"question": "other", "reason": "Please look."}
    assert "Your appeal is with the instructors" in text_of(
        double_tap(client, reverse("result-appeal", args=ids), data)
    )
    assert Appeal.objects.count() == 1


def test_a_reload_shows_the_same_secret_and_makes_no_other(admin, course, instructor, client_of):
    newcomer = make_member(course, user=None)
    for person, url, made in [
        (admin, reverse("tokens"), Token),
        (admin, reverse("admin-people-invite"), AccountLink),
        (instructor, reverse("staff-roster-link", args=[course.public_id, newcomer.pk]), PersonalLink),
    ]:
        client = client_of(person)
        data = ids_on(client.get("/")) | {"name": "Script"}
        (secret,) = {re.search(r"(peerassess_|key=)[\w-]+", client.post(url, data).text)[0] for _ in range(2)}
        assert made.objects.count() == 1
        with connection.cursor() as cursor:
            cursor.execute("SELECT value FROM cache")
            assert not any(secret.encode() in b64decode(value) for (value,) in cursor.fetchall())

        client.post(url, data | ids_on(client.get("/")))
        assert made.objects.count() == 2
        client.post(reverse("account_logout"))
        assert client.post(url, data).status_code == 302


def test_nobody_else_gets_the_first_answers_sign_in(db, client):
    make_user(username="eve", password=PASSWORD)
    url, visitor = reverse("account_login"), Client(enforce_csrf_checks=True)
    data = ids_on(client.get(url)) | {"login": "eve", "password": PASSWORD}
    assert signed_in(client.post(url, data))
    visitor.get(url)
    assert signed_in(visitor.post(url, data)) is None


def test_a_form_that_was_refused_can_be_sent_again(course, instructor, client_of):
    other, client = make_member(course, login="ada"), client_of(instructor)
    url = reverse("staff-roster-add", args=[course.public_id])
    data = form_data(client.get(url), "login") | {"name": "Ada", "login": "ada"}
    assert "would belong to both" in text_of(client.post(url, data))
    other.delete()
    assert "Ada is on the roster" in text_of(client.post(url, data, follow=True))


def test_taps_at_once_act_once(transactional_db, admin, client_of):
    client, url = client_of(admin), reverse("course-new")
    data = form_data(client.get(url), "term") | {"name": "Logic"}

    def tap(_number):
        again = Client()
        again.cookies = deepcopy(client.cookies)
        try:
            return again.post(url, data)["Location"]
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(tap, range(3)))) == 1
    assert Course.objects.count() == 1
