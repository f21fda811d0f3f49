"""The real settings, with a choice of web server and pages that misbehave."""

import os

from peerassess.settings import *  # noqa: F403

ROOT_URLCONF = "tests.services.urls"
WEB_SERVER = f"peerassess.cli.web_server.with_{os.environ['TEST_WEB_SERVER']}"
