from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse
from django.utils import timezone

from peerassess.accounts.administration import first_admin_link
from peerassess.accounts.models import AccountLink, User
from tests.factories import make_user
from tests.pages import text_of
from tests.submissions.pages import after
from tests.web.accounts.visits import link_in, register, set_password, who_is_in


def invite(client, purpose):
    return link_in(client.post(reverse("admin-people-invite"), {"purpose": purpose}).text)


def test_the_first_admin_is_made_once_by_the_latest_link(db, client):
    assert "no admin yet" in text_of(client.get("/", follow=True))
    earlier, link = link_in(first_admin_link()), link_in(first_admin_link())
    assert register(earlier).status_code == 404

    page = register(link)

    assert ("Set up your first course" in text_of(page), who_is_in(page).is_admin) == (True, True)
    assert "no longer works" in register(link, "eve").text
    assert (first_admin_link(), User.objects.count()) == (None, 1)


def test_the_first_link_dies_once_there_is_an_admin(db):
    link = link_in(first_admin_link())
    make_user(is_admin=True)
    assert register(link).status_code == 404


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ({"password": "short", "again": "short"}, "too short"),
        ({"password": "ada lovelace", "again": "ada lovelace"}, "too similar"),
        ({"again": "something else"}, "passwords differ"),
        ({"username": "TAKEN"}, "username is taken"),
        ({"name": "Ada\0"}, "Null characters"),
    ],
)
def test_a_mistake_in_the_form_does_not_spend_the_link(db, typed, cause):
    make_user(username="taken")
    link = link_in(first_admin_link())
    assert cause in text_of(register(link, **typed))
    assert who_is_in(register(link))


@pytest.mark.parametrize(("purpose", "is_admin"), [("instructor", False), ("admin", True)])
def test_an_invitation_appoints_whoever_accepts_it(admin, student, client_of, purpose, is_admin):
    link, invited = invite(client_of(admin), purpose), client_of(student)
    assert not who_is_in(invited.get(link)).can_teach
    user = who_is_in(invited.post(link))
    assert (user.can_teach, user.is_admin) == (True, is_admin)


def test_an_invitation_expires_can_be_cancelled_and_is_stored_only_as_a_hash(admin, client, client_of):
    link = invite(client_of(admin), "instructor")
    assert link.partition("=")[2] not in str(AccountLink.objects.values().get())
    for days, status in [(6, 200), (7, 404)]:
        with after(timezone.now(), days=days, minutes=1):
            assert client.get(link).status_code == status
    client_of(admin).post(reverse("admin-people-links-cancel", args=[AccountLink.objects.get().pk]))
    assert client.get(link).status_code == 404


def test_a_former_admins_invitations_die(admin, client_of):
    leaving = make_user(is_admin=True)
    link = invite(client_of(leaving), "admin")
    client_of(admin).post(reverse("admin-people-person", args=[leaving.pk]), {"is_active": "on"})
    assert register(link).status_code == 404


def test_the_operator_can_always_get_back_in(db):
    locked_out = make_user(is_active=False)
    for arguments, use in [([], register), ([locked_out.username], set_password)]:
        call_command("adminlink", *arguments, stdout=(printed := StringIO()))
        assert who_is_in(use(link_in(printed.getvalue()))).is_admin
    with pytest.raises(CommandError, match="No account has"):
        call_command("adminlink", "nobody")
