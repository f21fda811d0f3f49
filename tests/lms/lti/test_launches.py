"""The handshake: what is believed, and what is not."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from threading import Barrier
from urllib.parse import parse_qsl, urlsplit

import pytest
import time_machine
from django.db import connection
from django.test import Client
from django.urls import reverse
from django.utils import timezone
from joserfc import jwt
from joserfc.jwk import OctKey, RSAKey
from lxml import html

from peerassess.courses.models import Role
from peerassess.lms.lti.claims import role_among
from peerassess.lms.lti.models import Platform
from tests.lms.lti.stand_in import LTI, VOCABULARY
from tests.lms.lti.visits import OWN_TAB, answer_for, finish, launch, refusal, route_of
from tests.loopback import Answer, rsa_key, signed
from tests.pages import signed_in

pytestmark = pytest.mark.usefixtures("teacher")


@pytest.fixture
def ana(lms):
    return lms.enrol("Ana Li")


@pytest.fixture
def launch_with(lms, ana):
    """A launch whose claims are changed, or left out where the change is `...`, before they are signed."""

    def launched(changes, sign=None):
        browser = Client()
        sent_on = browser.post(reverse("lti-login"), lms.login_request(ana), headers=OWN_TAB)
        query = dict(parse_qsl(urlsplit(sent_on["Location"]).query))
        claims = lms.claims(ana, "link-0", query["nonce"]) | changes
        claims = {name: value for name, value in claims.items() if value is not ...}
        token = sign(claims) if sign else signed(claims, lms.key)
        return finish(browser, {"state": query["state"], "id_token": token})

    return launched


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"iss": "https://other.example"}, "Invalid issuer"),
        ({"aud": "another-tool"}, "Audience"),
        ({"aud": ["10000000000042", "another-tool"]}, "meant for another tool"),
        ({"azp": "another-tool"}, "meant for another tool"),
        ({"nonce": "of-another-launch"}, "expired or was already used"),
        ({"nonce": ...}, "nonce"),
        ({"exp": ...}, "exp"),
        ({"exp": 1}, "out of date"),
        ({"sub": ...}, "did not say who you are"),
        ({"sub": "x" * 256}, "sub"),
        ({"sub": "a\0b"}, "sub"),
        ({LTI + "deployment_id": "8:New"}, "add the deployment ID “8:New”"),
        ({LTI + "version": "1.1.0"}, "only complete LTI 1.3"),
        ({LTI + "message_type": "LtiSubmissionReviewRequest"}, "only complete LTI 1.3"),
        ({LTI + "resource_link": ...}, "only complete LTI 1.3"),
        ({LTI + "context": ...}, "from within a course"),
        ({LTI + "roles": []}, "not observers"),
        ({LTI + "roles": "Learner"}, "Expected `array`"),
    ],
)
def test_a_faulty_launch_is_refused_with_its_cause(launch_with, course, changes, cause):
    assert cause in refusal(launch_with(changes))
    assert not course.members.students().exists()


@pytest.mark.parametrize(
    "changes",
    [
        {"aud": ["10000000000042"]},
        {"aud": ["10000000000042", "another-tool"], "azp": "10000000000042"},
        {"name": None, "email": "not an address", LTI + "lis": [], LTI + "custom": []},
        {"name": "A\0" + "n" * 900, LTI + "lis": {"person_sourcedid": "$Person.sourcedId"}},
    ],
)
def test_an_untidy_launch_is_taken(launch_with, course, changes):
    assert signed_in(launch_with(changes)) == course.members.students().get(student_id="").user


def test_only_the_platforms_own_signature_counts(launch_with, lms):
    impostor = RSAKey.import_key(rsa_key("other").as_pem(private=True), {"kid": lms.key.kid})
    assert "Signature verification failed" in refusal(
        launch_with({}, lambda claims: signed(claims, impostor))
    )
    shared = OctKey.import_key(lms.key.as_dict(private=False)["n"])
    symmetric = launch_with({}, lambda claims: jwt.encode({"alg": "HS256", "kid": "first"}, claims, shared))
    assert "alg value is not allowed" in refusal(symmetric)
    assert "could not be verified" in refusal(launch_with({}, lambda claims: "nonsense"))


def test_a_new_key_is_fetched_but_unknown_ones_cause_no_flood(launch_with, lms, ana):
    lms.key = rsa_key("other")
    assert signed_in(launch(lms, ana))
    assert len(lms.requests_for("/keys")) == 2
    with time_machine.travel(timezone.now() + timedelta(minutes=1), tick=False):
        for _ in range(3):
            assert "keyset does not have" in refusal(launch_with({}, lambda it: signed(it, rsa_key("first"))))
    assert len(lms.requests_for("/keys")) == 3


def test_a_keyset_that_is_down_is_named(lms, ana):
    lms.key, lms.mishaps["/keys"] = rsa_key("other"), [Answer(503)]
    assert "503 Service Unavailable" in refusal(launch(lms, ana))


@pytest.mark.parametrize(("seconds", "works"), [(5, True), (100, True), (-100, True), (900, False)])
def test_clocks_may_differ_a_little(lms, ana, seconds, works):
    lms.clock_ahead = seconds
    assert bool(signed_in(launch(lms, ana))) == works


def test_a_launch_works_once(lms, ana, client):
    answer = answer_for(lms, ana, client)
    cookies = {name: each.value for name, each in client.cookies.items()}
    entrance = Client().post(reverse("lti-launch"), answer)["Location"]
    assert signed_in(client.get(entrance))
    twin = Client()
    twin.cookies.load(cookies)
    assert "already used" in refusal(finish(twin, answer))
    assert "already used" in refusal(twin.get(entrance))


@pytest.mark.postgresql
@pytest.mark.django_db(transaction=True)
def test_of_several_copies_posted_at_once_one_is_believed(lms, ana, client):
    answer, together = answer_for(lms, ana, client), Barrier(4)

    def post(_copy):
        together.wait()
        with closing(connection):
            return Client().post(reverse("lti-launch"), answer).status_code

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(post, range(4))) == [303, 400, 400, 400]


def test_a_launch_signs_in_only_the_browser_that_began_it(lms, ana, client):
    elsewhere = Client()
    answer_for(lms, lms.enrol("Ben Oz"), elsewhere)
    page = finish(elsewhere, answer_for(lms, ana, client))
    assert "blocks our cookies" in refusal(page)
    assert not signed_in(page)


def test_whoever_began_a_launch_cannot_collect_it_when_another_browser_posts_it(lms, ana, client):
    sent_on = client.post(reverse("lti-login"), lms.login_request(ana), headers=OWN_TAB)
    query = dict(parse_qsl(urlsplit(sent_on["Location"]).query))
    token = signed(lms.claims(ana, "link-0", query["nonce"]), lms.key)
    posted = Client().post(reverse("lti-launch"), {"state": query["state"], "id_token": token})
    assert posted.status_code == 303
    page = client.get(reverse("lti-enter"), {"visit": query["nonce"]})
    assert not signed_in(page)
    assert "expired" in refusal(page)


def test_two_launches_may_be_under_way_in_one_browser(lms, ana, client):
    answers = [answer_for(lms, ana, client) for _ in range(2)]
    assert [route_of(finish(client, answer)) for answer in answers] == ["home", "home"]


def test_a_slow_or_altered_handshake_is_refused(lms, ana, client):
    answer = answer_for(lms, ana, client)
    assert "expired" in refusal(finish(client, answer | {"state": "A" + answer["state"]}))
    with time_machine.travel(timezone.now() + timedelta(minutes=11)):
        assert "expired" in refusal(finish(client, answer))


def test_the_platforms_own_refusal_is_shown(client):
    assert "(login_required)" in refusal(client.post(reverse("lti-launch"), {"error": "login_required"}))


@pytest.mark.parametrize("headers", [{"Sec-Fetch-Dest": "iframe"}, {}])
def test_a_frame_gets_a_link_to_a_new_tab_and_no_cookie(lms, ana, client, headers):
    page = client.post(reverse("lti-login"), lms.login_request(ana), headers=headers)
    assert not page.cookies
    assert "X-Frame-Options" not in page
    [link] = html.fromstring(page.text).xpath("//a[@target='_blank']/@href")
    assert client.get(link)["Location"].startswith(lms.url + "/auth?")


def test_no_page_with_a_session_may_be_framed(lms, ana):
    page = launch(lms, ana)
    for each in (page, page.client.get(reverse("lti-enter")), page.client.get(reverse("lti-account"))):
        assert "frame-ancestors 'none'" in each["Content-Security-Policy"]


def test_the_client_id_may_be_left_out_while_it_is_plain_which_is_meant(lms, ana, client):
    asked = {name: value for name, value in lms.login_request(ana).items() if name != "client_id"}
    assert client.get(reverse("lti-login"), asked, headers=OWN_TAB).status_code == 302
    Platform.objects.create(**lms.registration() | {"client_id": "second"})
    assert "must first register" in refusal(client.get(reverse("lti-login"), asked, headers=OWN_TAB))


def test_a_platform_that_is_switched_off_lets_nobody_in(lms, ana, client):
    answer = answer_for(lms, ana, client)
    Platform.objects.update(is_active=False)
    assert "switched this platform off" in refusal(finish(client, answer))
    assert "must first register" in refusal(client.post(reverse("lti-login"), lms.login_request(ana)))


@pytest.mark.parametrize(
    ("roles", "role"),
    [
        (["Instructor"], Role.INSTRUCTOR),
        ([VOCABULARY + "membership#ContentDeveloper"], Role.INSTRUCTOR),
        ([VOCABULARY + "membership/instructor#TeachingAssistant", "Instructor"], Role.ASSISTANT),
        ([VOCABULARY + "institution/person#Administrator", "Learner"], Role.STUDENT),
        ([VOCABULARY + "institution/person#Instructor", VOCABULARY + "system/person#Administrator"], None),
        (["Learner", "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"], None),
        (["https://other.example/membership#Instructor"], None),
        ([VOCABULARY + "membership/Learner#Instructor", VOCABULARY + "membership#Learner"], Role.STUDENT),
        ([VOCABULARY + "membership/Learner#NonCreditLearner"], Role.STUDENT),
    ],
)
def test_only_roles_in_the_course_count(roles, role):
    assert role_among(roles) == role
