"""The handshake of a launch (IMS Security Framework 1.0, section 5.1), up to claims that can be believed."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from typing import Any
from urllib.parse import urlencode

import jwt
import msgspec
from django.core import signing
from django.core.cache import cache
from django.utils.translation import gettext as _

from peerassess.courses.models import Role
from peerassess.lms.lti import claims, keys
from peerassess.lms.lti.client import fetch
from peerassess.lms.lti.models import Connection, Platform
from peerassess.lms.lti.platforms import our_address
from peerassess.refusals import Refused

HANDSHAKE_SECONDS = 10 * 60
TICKET_SECONDS = 3600
CLOCK_SKEW_SECONDS = 2 * 60
KEYS_KEPT_SECONDS = 3600
KEYS_REFETCHED_AFTER_SECONDS = 10


class LaunchExpired(Refused):
    def __init__(self) -> None:
        super().__init__(
            _("This sign-in has expired or was already used. Open the link in your course again.")
        )


@dataclass(frozen=True)
class VerifiedLaunch:
    """A launch that a platform has vouched for, by someone with a role in the course."""

    platform: Platform
    launch: claims.Launch
    role: Role
    nonce: str

    @property
    def connection(self) -> Connection | None:
        known = self.platform.connections.select_related("course", "made_by")
        return known.filter(context_id=self.launch.context.id).first()

    def ticket(self) -> str:
        """What stands for the visit on later pages, for an hour."""
        facts = [self.platform.pk, msgspec.to_builtins(self.launch), self.role, self.nonce]
        return signing.dumps(facts, salt="lti-ticket", compress=True)

    @classmethod
    def from_ticket(cls, ticket: str) -> "VerifiedLaunch":
        platform_id, launch, role, nonce = _unsigned(ticket, "lti-ticket", TICKET_SECONDS)
        return cls(_in_use(platform_id), msgspec.convert(launch, claims.Launch), Role(role), nonce)


class _KeySet(msgspec.Struct):
    keys: list[dict[str, Any]]


def begin(asked: Mapping[str, Any]) -> tuple[str, str]:
    """Where to send the browser for a platform's login request, and the nonce that is to come back."""
    issuer, client_id = claims.tidy(asked.get("iss"), 255), claims.tidy(asked.get("client_id"), 255)
    if not (issuer and asked.get("login_hint")):
        raise Refused(_("This address is for learning platforms. Open peerassess from your course there."))
    known = Platform.objects.filter(is_active=True, issuer=issuer)
    match list(known.filter(client_id=client_id) if client_id else known):
        case [platform]:
            nonce = secrets.token_hex(16)
        case _:
            raise Refused(
                _("An admin must first register this platform: issuer “%(issuer)s”, client ID “%(client)s”.")
                % {"issuer": issuer, "client": client_id}
            )
    query = {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": platform.client_id,
        "redirect_uri": our_address("lti-launch"),
        "state": signing.dumps([platform.pk, nonce], salt="lti-state"),
        "nonce": nonce,
    } | {hint: asked[hint] for hint in ("login_hint", "lti_message_hint") if hint in asked}
    return platform.login_url + ("&" if "?" in platform.login_url else "?") + urlencode(query), nonce


def verify(answer: Mapping[str, Any]) -> VerifiedLaunch:
    """The caller must still make sure that this browser began the handshake, before it signs anyone in."""
    if "error" in answer:
        cause = claims.tidy(f"{answer['error']} {answer.get('error_description', '')}")
        raise Refused(_("The platform turned this visit down (%s). Open the link there again.") % cause)
    platform_id, nonce = _unsigned(answer.get("state", ""), "lti-state", HANDSHAKE_SECONDS)
    platform = _in_use(platform_id)
    payload = _believed(platform, answer.get("id_token", ""))
    # The cache is a table, so that of two processes only one can add the key.
    if payload["nonce"] != nonce or not cache.add(f"lti-nonce:{nonce}", True, HANDSHAKE_SECONDS):
        raise LaunchExpired
    launch = _read(platform, payload)
    if launch.role is None:
        raise Refused(
            _(
                "Only a course's students, assistants and teachers can open peerassess: not observers, "
                "guests or a test student. Teachers can use “View as a student” here instead."
            )
        )
    return VerifiedLaunch(platform, launch, launch.role, nonce)


def set_aside(visit: VerifiedLaunch) -> str:
    """Under a new secret. Whoever began the handshake knows the nonce, and may have had another finish it."""
    secret = secrets.token_hex(16)
    cache.set(_visit_key(secret), visit.ticket(), HANDSHAKE_SECONDS)
    return secret


def take_up(secret: str) -> VerifiedLaunch:
    """It can be taken only once."""
    ticket = cache.get(key := _visit_key(secret), "")
    return VerifiedLaunch.from_ticket(ticket if ticket and cache.delete(key) else "")


def _visit_key(secret: str) -> str:
    return "lti-visit:" + sha256(secret.encode()).hexdigest()


def _unsigned(signed: str, salt: str, max_age: int) -> Any:
    try:
        return signing.loads(signed, salt=salt, max_age=max_age)
    except signing.BadSignature:
        raise LaunchExpired from None


def _in_use(platform_id: int) -> Platform:
    if platform := Platform.objects.filter(pk=platform_id, is_active=True).first():
        return platform
    raise Refused(_("An admin has switched this platform off."))


def _believed(platform: Platform, token: str) -> dict[str, Any]:
    try:
        payload = jwt.decode(
            token,
            _key_named(platform, jwt.get_unverified_header(token).get("kid")),
            algorithms=[keys.ALGORITHM],
            issuer=platform.issuer,
            audience=platform.client_id,
            leeway=CLOCK_SKEW_SECONDS,
            options={"require": ["exp", "iat", "nonce"]},
        )
    except (jwt.ImmatureSignatureError, jwt.ExpiredSignatureError):
        raise Refused(_("The platform's message is out of date, or its clock and ours disagree.")) from None
    except (jwt.PyJWTError, ValueError, TypeError) as error:
        raise Refused(_("The platform's message could not be verified: %s") % error) from None
    has_other_audiences = payload["aud"] not in (platform.client_id, [platform.client_id])
    if payload.get("azp", None if has_other_audiences else platform.client_id) != platform.client_id:
        raise Refused(_("The platform's message is meant for another tool."))
    return payload


def _key_named(platform: Platform, name: str | None) -> Any:
    where = "lti-keys:" + sha256(platform.keys_url.encode()).hexdigest()
    published = cache.get(where)
    # Platforms change their keys, but a stream of made-up names must not become a stream of requests.
    if published is None or (
        name not in published and cache.add(f"{where}:refetched", True, KEYS_REFETCHED_AFTER_SECONDS)
    ):
        published = {str(key.get("kid")): key for key in fetch("GET", platform.keys_url).read(_KeySet).keys}
        cache.set(where, published, KEYS_KEPT_SECONDS)
    if name not in published:
        raise Refused(_("The platform's message is signed with a key that its keyset does not have."))
    return jwt.PyJWK(published[name], keys.ALGORITHM).key


def _read(platform: Platform, payload: dict[str, Any]) -> claims.Launch:
    # For a claim that it has nothing to put in, a platform may send null, {} or (from PHP) [].
    given = {name: value for name, value in payload.items() if value}
    if "sub" not in given:
        raise Refused(_("The platform did not say who you are. Sign in there first."))
    if claims.CORE + "context" not in given:
        raise Refused(_("Open peerassess from within a course."))
    try:
        launch = msgspec.convert(given, claims.Launch)
    except msgspec.ValidationError as error:
        raise Refused(_("The platform's message is not what LTI prescribes: %s") % error) from None
    if launch.deployment_id not in platform.deployment_ids.split():
        raise Refused(
            _("An admin must first add the deployment ID “%(id)s” to the platform “%(platform)s”.")
            % {"id": launch.deployment_id, "platform": platform}
        )
    particulars = {"LtiResourceLinkRequest": launch.link, "LtiDeepLinkingRequest": launch.deep_linking}
    if launch.version != claims.VERSION or not particulars.get(launch.message_type):
        raise Refused(_("peerassess takes only complete LTI 1.3 launches and deep linking requests."))
    return launch
