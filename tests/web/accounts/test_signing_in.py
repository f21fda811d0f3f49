import pytest
from django.urls import reverse
from django.utils import timezone

from tests.factories import make_user
from tests.submissions.pages import after
from tests.web.accounts.visits import PASSWORD, sign_in, who_is_in


@pytest.fixture
def ada(db):
    return make_user(username="ada", email="ada@example.edu", password=PASSWORD)


@pytest.mark.parametrize("login", ["ada", " Ada ", "ADA@example.edu"])
def test_a_username_or_an_address_signs_in(ada, login):
    assert who_is_in(sign_in(login)) == ada


def test_a_username_may_look_like_an_address(db):
    user = make_user(username="ada@example.edu", password=PASSWORD)
    assert who_is_in(sign_in("ada@example.edu")) == user


def test_typing_anothers_address_into_ones_profile_does_not_lock_them_out(ada):
    make_user(email=ada.email, password="another long phrase")
    assert who_is_in(sign_in(ada.email)) == ada


@pytest.mark.parametrize("login", ["ada", "nobody", "nobody@example.edu"])
def test_a_failure_does_not_tell_whether_the_account_exists(ada, login):
    page = sign_in(login, "a wrong guess")
    assert ("The username or password is wrong" in page.text, who_is_in(page)) == (True, None)


def test_guessing_locks_one_account_for_five_minutes(ada):
    other = make_user(password=PASSWORD)
    for guess in range(10):
        sign_in("ADA" if guess % 2 else "ada", f"guess {guess}", Host=f"localhost:{8140 + guess}")
    page = sign_in("ada")
    assert ("Too many wrong passwords" in page.text, who_is_in(page)) == (True, None)
    assert who_is_in(sign_in(other.username)) == other
    with after(timezone.now(), minutes=6):
        assert who_is_in(sign_in("ada")) == ada


def test_a_lecture_hall_behind_one_address_all_get_in(db):
    hall = [make_user(password=PASSWORD) for _seat in range(40)]
    for user in hall:
        sign_in(user.username, "a slip of the finger")
    assert [who_is_in(sign_in(user.username)) for user in hall] == hall


def test_a_deactivated_account_is_told_so(ada):
    ada.is_active = False
    ada.save()
    page = sign_in("ada")
    assert ("has been deactivated" in page.text, who_is_in(page)) == (True, None)


@pytest.mark.parametrize(("wanted", "reached"), [("/accounts/profile/",) * 2, ("//example.org/", "/")])
def test_signing_in_leads_back_but_never_off_the_site(ada, client, wanted, reached):
    form = {"login": "ada", "password": PASSWORD, "next": wanted}
    assert client.post(reverse("account_login"), form).url == reached


def test_signing_out_takes_a_post(ada, client_of):
    client = client_of(ada)
    assert who_is_in(client.get(reverse("account_logout"))) == ada
    assert who_is_in(client.post(reverse("account_logout"))) is None
