"""The real settings, with one more page to compare the others with, and a choice of web server."""

import os

from peerassess.settings import *  # noqa: F403

ROOT_URLCONF = "benchmarks.load.urls"
if "LOAD_WEB_SERVER" in os.environ:
    WEB_SERVER = os.environ["LOAD_WEB_SERVER"]
