"""Our side's signatures."""

from datetime import timedelta
from hashlib import sha256
from typing import Any

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    load_pem_private_key,
)
from django.utils import timezone
from jwt.algorithms import RSAAlgorithm

from peerassess.lms.lti.models import Platform

ALGORITHM = "RS256"
# Platforms refuse a token that their own clock says is from the future.
BACKDATED_BY = timedelta(minutes=1)
VALID_FOR = timedelta(minutes=5)


def new_private_key() -> str:
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    return key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode()


def public_keys() -> list[dict[str, str]]:
    return [_public_key(_private_key(platform)) for platform in Platform.objects.filter(is_active=True)]


def sign(platform: Platform, claims: dict[str, Any]) -> str:
    key, now = _private_key(platform), timezone.now()
    common = {"iss": platform.client_id, "iat": now - BACKDATED_BY, "exp": now + VALID_FOR}
    return jwt.encode(common | claims, key, ALGORITHM, headers={"kid": _public_key(key)["kid"]})


def _private_key(platform: Platform) -> Any:
    # We made it ourselves, and checking it again would take longer than the rest of a request.
    return load_pem_private_key(platform.private_key.encode(), None, unsafe_skip_rsa_key_validation=True)


def _public_key(key: rsa.RSAPrivateKey) -> dict[str, str]:
    numbers = RSAAlgorithm.to_jwk(key.public_key(), as_dict=True)
    name = sha256(numbers["n"].encode()).hexdigest()[:32]
    return {"kty": "RSA", "alg": ALGORITHM, "use": "sig", "kid": name, "n": numbers["n"], "e": numbers["e"]}
