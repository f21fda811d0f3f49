"""Registering a platform, and what its admin must be told about this site."""

from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.urls import reverse
from django.utils.translation import gettext as _

from peerassess.lms.lti import claims, keys
from peerassess.lms.lti.client import check_address
from peerassess.lms.lti.models import Platform
from peerassess.refusals import refuse_if_invalid

# The same for every institution whose Canvas is hosted by Instructure.
HOSTED_CANVAS = {
    "name": "Canvas",
    "issuer": "https://canvas.instructure.com",
    "login_url": "https://sso.canvaslms.com/api/lti/authorize_redirect",
    "token_url": "https://sso.canvaslms.com/login/oauth2/token",
    "keys_url": "https://sso.canvaslms.com/api/lti/security/jwks",
}


def save_platform(platform: Platform) -> None:
    platform.deployment_ids = " ".join(platform.deployment_ids.replace(",", " ").split())
    platform.private_key = platform.private_key or keys.new_private_key()
    refuse_if_invalid(platform)
    for url in (platform.login_url, platform.token_url, platform.keys_url):
        check_address(url)
    platform.save()


def our_address(route: str) -> str:
    return settings.SITE_URL + reverse(route)


def canvas_configuration() -> dict[str, Any]:
    """What Canvas reads to make a developer key."""
    picker = {"message_type": "LtiDeepLinkingRequest", "target_link_uri": our_address("lti-place")}
    placements = [
        {"placement": "course_navigation", "windowTarget": "_blank", "default": "disabled"},
        {"placement": "assignment_selection", **picker},
        {"placement": "link_selection", **picker},
    ]
    return {
        "title": "peerassess",
        "description": _("Peer assessment"),
        "oidc_initiation_url": our_address("lti-login"),
        "target_link_uri": our_address("lti-launch"),
        "public_jwk_url": our_address("lti-keys"),
        "scopes": [claims.COLUMNS_SCOPE, claims.SCORE_SCOPE, claims.ROSTER_SCOPE],
        "extensions": [
            {
                "platform": "canvas.instructure.com",
                "domain": urlsplit(settings.SITE_URL).netloc,
                "privacy_level": "public",
                "settings": {
                    "text": "peerassess",
                    "placements": [{"message_type": "LtiResourceLinkRequest"} | each for each in placements],
                },
            }
        ],
    }
