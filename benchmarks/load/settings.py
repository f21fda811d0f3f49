"""The real settings, with one more page to compare the others with."""

from peerassess.settings import *  # noqa: F403

ROOT_URLCONF = "benchmarks.load.urls"
