"""Where the processor's time went, which also shows whether anything else was running."""

from collections import Counter
from contextlib import suppress

import psutil

from tests.services.site import Site

WEB, OTHER = "web processes", "other programs"


def seconds_used(site: Site) -> Counter[str]:
    """So far. Each process counts with those of its children that have ended."""
    seconds, family, benchmark = Counter[str](), site.servings[0].family(), psutil.Process()
    for process in [benchmark, *benchmark.children(recursive=True)]:
        with suppress(psutil.Error):
            times = process.cpu_times()
            own, of_children = times.user + times.system, times.children_user + times.children_system
            if process not in family:
                seconds["PostgreSQL" if process.name() == "postgres" else "clients"] += own + of_children
            elif any(each.laddr.port == site.port for each in process.net_connections()):
                seconds.update({WEB: own, "cleaning files": of_children})
            else:
                seconds["runs and workers"] += own + of_children
    machine = psutil.cpu_times()
    busy = machine.user + machine.nice + machine.system
    seconds.update({OTHER: busy - seconds.total(), "idle": machine.idle + machine.iowait})
    return seconds
