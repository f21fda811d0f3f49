import pytest
import requests
from django.test import Client
from django.urls import reverse
from lxml import html

from peerassess.accounts.models import User
from peerassess.courses.personal_links import issue_personal_link
from tests.accounts.provider import Provider, configure
from tests.factories import make_member, make_user
from tests.loopback import Answer
from tests.pages import signed_in, text_of

ANA = {"sub": "u1", "name": "Ana Li", "email": "Ana@example.edu", "email_verified": True}
FAILED = "Signing in through your institution did not work"


@pytest.fixture
def provider(db, settings, monkeypatch):
    with Provider() as provider:
        configure(settings, monkeypatch, provider.environment())
        yield provider


@pytest.fixture
def go(provider):
    """Press the provider's button on a page, and sign in there. Gives the address to come back to."""

    def gone(browser, claims, start="/accounts/login/"):
        provider.person = {name: value for name, value in claims.items() if value is not None}
        [button] = html.fromstring(browser.get(start).text).xpath("//form[contains(@action, 'oidc')]/@action")
        [onward] = html.fromstring(browser.post(button).text).xpath("//main//a/@href")
        page = requests.get(onward, timeout=30)
        return requests.post(page.url, allow_redirects=False, timeout=30).headers["Location"]

    return gone


@pytest.fixture
def sign_on(go):
    def signed_on(claims, browser=None, **options):
        browser = browser or Client()
        return browser.get(go(browser, claims, **options), follow=True)

    return signed_on


def test_a_newcomer_gets_an_account_and_their_place_on_the_roster(sign_on, course):
    row = make_member(course, user=None, email="ana@example.edu")
    user = signed_in(sign_on(ANA))
    assert (user.name, user.email, user.email_is_verified) == ("Ana Li", "ana@example.edu", True)
    assert user.memberships.get() == row
    assert not user.has_usable_password()
    assert signed_in(sign_on(ANA | {"name": "Ana Lee", "email": "lee@example.edu"})) == user


def test_a_provider_may_withhold_everything_but_the_subject(sign_on):
    assert len({signed_in(sign_on({"sub": subject})) for subject in ("u1", "u2")} - {None}) == 2


def test_an_address_that_both_sides_have_proved_opens_the_account(sign_on):
    owner = make_user(email="ana@example.edu", email_is_verified=True)
    assert signed_in(sign_on(ANA)) == owner
    assert signed_in(sign_on(ANA | {"sub": "heir-to-the-address"})) not in (None, owner)


@pytest.mark.parametrize("verified", [False, "false", None])
def test_an_unverified_address_opens_no_account_and_no_place(sign_on, course, verified):
    owner = make_user(username="ana", email="ana@example.edu", email_is_verified=True, is_admin=True)
    make_member(course, user=None, email="ana@example.edu", login="ana")
    user = signed_in(sign_on(ANA | {"email_verified": verified, "preferred_username": "ana"}))
    assert user not in (None, owner)
    assert (user.email, user.memberships.exists(), owner.socialaccount_set.exists()) == ("", False, False)


def test_a_verdict_holds_only_for_the_address_beside_it(sign_on, provider):
    owner = make_user(email="ana@example.edu", email_is_verified=True)
    provider.token_changes = {"email": "eve@example.edu", "email_verified": True}
    assert signed_in(sign_on(ANA | {"email_verified": None})) not in (None, owner)
    provider.token_changes = {"email": "ana@example.edu", "email_verified": True}
    assert signed_in(sign_on({"sub": "u2"})) == owner


def test_whoever_merely_typed_an_address_does_not_get_its_owner(sign_on):
    squatter = make_user(email="ana@example.edu", password="correct horse")
    assert signed_in(sign_on(ANA)) not in (None, squatter)


@pytest.mark.parametrize(
    ("address", "verified", "opens"),
    [("ana@example.edu", None, True), ("ana@example.edu", False, False), ("ana@other.example", None, False)],
)
def test_a_trusted_domain_stands_in_only_for_a_missing_claim(
    sign_on, settings, monkeypatch, address, verified, opens
):
    configure(settings, monkeypatch, {"OIDC_TRUSTED_DOMAINS": "Example.edu, example.org"})
    owner = make_user(email=address, email_is_verified=True)
    assert (signed_in(sign_on(ANA | {"email": address, "email_verified": verified})) == owner) == opens


def test_a_claim_that_the_operator_names_matches_logins_on_the_roster(sign_on, course, settings, monkeypatch):
    configure(settings, monkeypatch, {"OIDC_LOGIN_CLAIM": "uid"})
    row = make_member(course, user=None, login="ALI7")
    assert signed_in(sign_on({"sub": "u1", "uid": "ali7"})).memberships.get() == row


def test_a_personal_link_survives_the_trip_to_the_provider(sign_on, course, instructor):
    row = make_member(course, user=None)
    link = issue_personal_link(instructor, row)
    page = sign_on(ANA, start=link)
    page.client.post(page.redirect_chain[-1][0])
    assert signed_in(page).memberships.get() == row


def test_nobody_is_sent_on_to_another_site(sign_on):
    assert sign_on(ANA, start="/accounts/login/?next=https://other.example/").redirect_chain == [("/", 302)]


def test_an_account_is_connected_from_its_profile_and_to_one_account_only(sign_on, client_of):
    first, second = make_user(), make_user()
    page = sign_on(ANA, client_of(first), start=reverse("profile"))
    assert "Campus ID Connected" in text_of(page)
    assert "third-party" not in text_of(page)
    page = sign_on(ANA, client_of(second), start=reverse("profile"))
    assert "already belongs to another account" in text_of(page)
    assert (signed_in(page), signed_in(sign_on(ANA))) == (second, first)


def test_a_deactivated_account_stays_shut(sign_on, course):
    make_user(email="ana@example.edu", email_is_verified=True, is_active=False)
    make_member(course, user=None, email="ana@example.edu")
    page = sign_on(ANA)
    assert "deactivated" in text_of(page)
    assert not signed_in(page)
    assert course.members.get().user is None


def test_the_way_back_works_once_and_only_in_the_browser_that_left(go, client):
    back = go(client, ANA)
    assert FAILED in text_of(Client().get(back, follow=True))
    assert signed_in(client.get(back, follow=True))
    client.logout()
    assert not signed_in(client.get(back, follow=True))


@pytest.mark.parametrize(
    "changes", [{"iss": "https://other.example"}, {"aud": "x"}, {"exp": 1}, {"sub": "u2"}]
)
def test_a_token_for_another_site_time_or_person_is_refused(sign_on, provider, changes):
    provider.token_changes = changes
    assert FAILED in text_of(sign_on(ANA))
    assert not User.objects.exists()


@pytest.mark.parametrize("endpoint", ["well-known", "/token", "/userinfo"])
@pytest.mark.parametrize("mishap", [Answer(503), Answer(200, "<p>Closed</p>"), Answer(200, {})])
def test_a_provider_that_fails_midway_gets_a_message(go, provider, client, endpoint, mishap):
    back = go(client, ANA)
    provider.mishaps[endpoint] = [mishap]
    assert FAILED in text_of(client.get(back, follow=True))


@pytest.mark.parametrize("mishap", [Answer(503), Answer(200, {})])
def test_a_provider_that_is_down_gets_a_message(provider, client, mishap):
    provider.mishaps["well-known"] = [mishap]
    assert FAILED in text_of(client.post(reverse("openid_connect_login", args=["sso"]), follow=True))


def test_a_provider_that_wants_basic_authentication(sign_on, provider, settings, monkeypatch, caplog):
    provider.wants_basic = True
    assert FAILED in sign_on(ANA).text
    assert "invalid_client" in caplog.text
    assert "s3cret" not in caplog.text
    configure(settings, monkeypatch, {"OIDC_TOKEN_AUTH": "client_secret_basic"})
    assert signed_in(sign_on(ANA))
