"""`python -m tests.stored.keep_release` keeps this version's backup and public surface, for ever."""

import os
from importlib.metadata import version
from pathlib import Path

import django
from django.core.management import call_command

if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    os.environ.pop("TEST_DATABASE_URL", None)
    django.setup()
    from peerassess.backups.writing import write_backup
    from tests.stored.surface import surface
    from tests.stored.writing_course import WritingCourse
    from tests.tour.course import FullCourse

    call_command("migrate", verbosity=0)
    FullCourse()
    WritingCourse()
    with Path(__file__).with_name(f"{version('peerassess')}.zip").open("xb") as file:
        write_backup(file, lambda done: None)
    Path(file.name).with_suffix(".txt").write_text("".join(f"{line}\n" for line in sorted(surface())))
