"""Coming in by a link, as someone who has or has not an account."""

import re

from django.contrib.auth import get_user
from django.test import Client
from django.urls import reverse

PASSWORD = "correct horse battery"


def link_in(text):
    return re.search(r"https?://[^/\s]+(/\S+\?key=[\w:-]+)", text)[1]


def register(link, username="ada", **typed):
    """A new visitor makes an account behind the link. The page's `client` is their browser."""
    account = {"name": "Ada Lovelace", "username": username, "password": PASSWORD, "again": PASSWORD}
    return Client().post(link, account | typed, follow=True)


def set_password(link, password=PASSWORD):
    return Client().post(link, {"password": password, "again": password}, follow=True)


def sign_in(login, password=PASSWORD, **headers):
    return Client(headers=headers).post(
        reverse("account_login"), {"login": login, "password": password}, follow=True
    )


def who_is_in(page):
    user = get_user(page.client)
    return user if user.is_authenticated else None
