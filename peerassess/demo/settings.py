"""The site's settings, with one-click sign-in and a database that no real site uses."""

from peerassess.settings import *  # noqa: F403
from peerassess.settings import ASSETS_DIR, DATA_DIR, LOGGING, SQLITE_OPTIONS, TEMPLATES

DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA_DIR / "demo.sqlite3",
        "OPTIONS": SQLITE_OPTIONS,
    }
}
ROOT_URLCONF = "peerassess.demo.urls"
LOGGING["loggers"] = {"waitress.queue": {"level": "ERROR"}}
TEMPLATES[0]["DIRS"] = [ASSETS_DIR / "templates" / "demo", ASSETS_DIR / "templates"]

# Cookies ignore ports, and a real site may be running on this machine too.
SESSION_COOKIE_NAME = "demo_sessionid"
CSRF_COOKIE_NAME = "demo_csrftoken"
