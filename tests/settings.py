"""The real settings, in a throwaway folder. With TEST_DATABASE_URL, the tests run on that server."""

import atexit
import os
import shutil
import tempfile

os.environ["PEERASSESS_DATA"] = tempfile.mkdtemp(prefix="peerassess-tests-")
atexit.register(shutil.rmtree, os.environ["PEERASSESS_DATA"], ignore_errors=True)
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")
for name in ("REDIS_URL", "EMAIL_URL", "OIDC_URL", "SITE_URL"):
    os.environ.pop(name, None)

from peerassess.settings import *  # noqa: E402, F403
from peerassess.settings import DATA_DIR, DATABASES  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, so that threads and child processes see the same database.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
DATABASES["default"]["CONN_MAX_AGE"] = 0

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
CELERY_BROKER_URL = "memory://"
WHITENOISE_AUTOREFRESH = True
