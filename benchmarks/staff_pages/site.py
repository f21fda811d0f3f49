"""A site with one large course, which can be kept for the next measurement."""

import gc
import logging
import os
import pickle
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import django
from django.conf import settings
from django.db import connection

if TYPE_CHECKING:
    from benchmarks.staff_pages.course import LargeCourse


@contextmanager
def large_course(students: int, questions: int, folder: Path, keep: bool) -> Iterator["LargeCourse"]:
    """Once in a process, since it sets Django up."""
    folder /= f"{students}x{questions}"
    built = folder / "course.pickle"
    if not built.exists():
        shutil.rmtree(folder, ignore_errors=True)
    _set_up_django(folder)
    from benchmarks.staff_pages.course import LargeCourse

    name = connection.settings_dict["NAME"]
    own_name = f"staff_pages_{folder.name}" if connection.vendor == "postgresql" else f"{name}.large"
    connection.settings_dict["TEST"]["NAME"] = own_name
    connection.creation.create_test_db(verbosity=0, autoclobber=True, serialize=False, keepdb=built.exists())
    try:
        if not built.exists():
            built.write_bytes(pickle.dumps(LargeCourse(students, questions)))
        yield pickle.loads(built.read_bytes())
    finally:
        connection.creation.destroy_test_db(name, verbosity=0, keepdb=keep)


def _set_up_django(folder: Path) -> None:
    os.environ |= {
        "DJANGO_SETTINGS_MODULE": "benchmarks.load.settings",
        "PEERASSESS_DATA": str(folder),
        "DATABASE_URL": os.environ.get("TEST_DATABASE_URL", ""),
    }
    for name in ("REDIS_URL", "EMAIL_URL", "OIDC_URL", "SITE_URL"):
        os.environ.pop(name, None)
    settings.ALLOWED_HOSTS += ["testserver"]
    settings.CELERY_BROKER_URL = "memory://"
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    django.setup()
    from peerassess.cli.web_server.application import OBJECTS_BETWEEN_COLLECTIONS

    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)  # As a web process does.
    logging.disable(logging.WARNING)
