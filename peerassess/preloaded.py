"""What the fork server of `processes` imports, and every child then has from its start."""

import gc
import signal
from importlib import import_module

import django
from django.conf import settings

# It ends by itself after its last child. Were it stopped with them, they would all be taken for dead.
signal.signal(signal.SIGTERM, signal.SIG_IGN)
django.setup()
import_module(settings.ROOT_URLCONF)
gc.freeze()  # The collector then leaves all this alone, and the children go on sharing its memory.
