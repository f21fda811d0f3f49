import re
from datetime import timedelta

import pytest
import time_machine
from django.test import Client
from django.utils import timezone

from peerassess.accounts.models import Token
from peerassess.accounts.tokens import MAX_TOKENS, issue_token
from peerassess.accounts.users import set_password
from tests.factories import make_user
from tests.pages import text_of

PAGE, PASSWORD = "/accounts/tokens/", "four unrelated little words"


@pytest.fixture
def user(db):
    return make_user(password=PASSWORD)


def works(key):
    return Client().get("/api/v1/me/", headers={"Authorization": f"Bearer {key}"}).status_code == 200


def make(client, **fields):
    page = text_of(client.post(PAGE, {"name": "Gradebook", "lifetime": 30, "current": PASSWORD} | fields))
    return found[0] if (found := re.search(r"peerassess_\w+", page)) else None


def test_a_token_is_shown_once_stored_as_a_hash_and_can_be_revoked(user, client_of):
    client = client_of(user)
    assert PAGE in client.get("/accounts/profile/").text
    key = make(client)
    assert works(key)
    assert key not in client.get(PAGE).text + str(Token.objects.values())

    revoking = f"{PAGE}{user.tokens.get().pk}/revoke/"
    assert client_of(make_user()).post(revoking).status_code == 404
    assert works(key)
    client.post(revoking)
    assert not works(key)


def test_making_one_takes_the_password_of_those_who_have_one(user, client_of):
    assert make(client_of(user), current="a guess") is None
    assert works(make(client_of(make_user()), current=""))


def test_a_token_lasts_as_long_as_was_chosen(user, client_of):
    brief, lasting = make(client_of(user)), make(client_of(user), lifetime="")
    with time_machine.travel(timezone.now() + timedelta(days=31)):
        assert (works(brief), works(lasting)) == (False, True)


def test_a_new_password_or_a_deactivation_ends_tokens(user):
    key = issue_token(user, "before")
    set_password(user, "quite different words now")
    assert not works(key)
    key = issue_token(user, "after")
    user.is_active = False
    user.save()
    assert not works(key)


def test_there_is_a_limit(user, client_of):
    for number in range(MAX_TOKENS):
        issue_token(user, str(number))
    assert make(client_of(user)) is None


def test_a_token_opens_no_page_and_a_session_no_operation(user, client_of):
    assert client_of(user).get("/api/v1/me/").status_code == 401
    assert (
        Client().get(PAGE, headers={"Authorization": f"Bearer {issue_token(user, 'a')}"}).status_code == 302
    )
