import pytest
from django.urls import reverse
from django.utils import timezone

from tests.factories import make_user
from tests.pages import text_of
from tests.submissions.pages import after
from tests.web.accounts.visits import PASSWORD, link_in, set_password, sign_in, who_is_in

NEW = "a wholly new phrase"


@pytest.fixture
def ada(db):
    return make_user(username="ada", email="ada@example.edu", password=PASSWORD, wants_mail=False)


def ask(client, login="ada"):
    return text_of(client.post(reverse("password-lost"), {"login": login}))


def test_without_mail_the_page_says_whom_to_ask_and_an_admin_can_help(ada, admin, client, client_of):
    assert "This site sends no mail. Ask your instructor" in text_of(client.get(reverse("password-lost")))
    link = link_in(client_of(admin).post(reverse("admin-people-password", args=[ada.pk])).text)
    assert who_is_in(set_password(link, NEW)) == ada


@pytest.mark.parametrize("login", ["Ada", "ada@example.edu"])
def test_a_mailed_link_sets_the_password_once_and_ends_other_sessions(ada, deliver, client, client_of, login):
    elsewhere = client_of(ada)
    assert ask(client, login) == ask(client, "nobody")
    (letter,) = deliver()
    link = link_in(letter.body)
    assert (letter.to, client.get(link).status_code) == ([ada.email], 200)

    assert who_is_in(set_password(link, NEW)) == ada

    assert set_password(link, "yet another phrase").status_code == 404
    assert [who_is_in(sign_in("ada", password)) for password in (PASSWORD, NEW)] == [None, ada]
    assert elsewhere.get("/").status_code == 302


def test_a_password_link_lasts_a_day_and_survives_a_weak_choice(ada, deliver, client):
    ask(client)
    link = link_in(deliver()[0].body)
    with after(timezone.now(), days=1, minutes=1):
        assert set_password(link, NEW).status_code == 404
    assert "too similar" in text_of(set_password(link, "ada@example.edu"))
    assert who_is_in(set_password(link, NEW)) == ada


def test_nobody_can_flood_an_inbox(ada, deliver, client):
    for _request in range(8):
        ask(client)
    assert len(deliver()) == 5


def test_an_account_without_a_password_gets_no_link(deliver, client):
    make_user(username="ada", email="ada@example.edu")
    ask(client)
    assert deliver() == []


def test_changing_the_password_takes_the_current_one(ada, client_of):
    client, form = client_of(ada), {"password": NEW, "again": NEW}
    page = client.post(reverse("password-change"), form | {"current": "a guess"})
    assert "not your current password" in text_of(page)
    assert who_is_in(client.post(reverse("password-change"), form | {"current": PASSWORD})) == ada
    assert who_is_in(sign_in("ada", NEW)) == ada


def test_changing_the_address_takes_the_password_and_ends_links_to_the_old_one(ada, deliver, client_of):
    client, form = client_of(ada), {"name": "Ada", "email": "ada@example.org"}
    ask(client)
    link = link_in(deliver()[0].body)
    assert "Current password" in text_of(client.post(reverse("profile"), form))
    assert deliver() == []

    client.post(reverse("profile"), form | {"current": PASSWORD})

    assert [letter.to for letter in deliver()] == [["ada@example.org"]]
    assert set_password(link).status_code == 404
