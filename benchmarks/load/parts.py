"""The measurements that the command offers. Each prints its figures and returns what went wrong."""

from collections.abc import Iterable

from benchmarks.load import heavy, throughput
from benchmarks.load import last_seconds as deadline
from benchmarks.load.crowd import Outcome, let_crowd_in
from benchmarks.load.sites import SERVERS, Sites

WEB_ALONE = ("--only", "web")  # No scheduled run computes during one measurement and not the next.
TARGET_CROWD, TARGET_P95 = 500, 1.0


def servers(sites: Sites, students: int, acting: int, seconds: int) -> list[str]:
    outcomes = {server: _crowd(sites, students, acting, seconds, server=server) for server in SERVERS}
    best_p95 = min(each.p95 for each in outcomes.values())
    least_cpu = min(each.cpu_a_request for each in outcomes.values())
    print(f"\n{'Over the best':14}{'p95':>6}{'CPU a request':>15}")
    for name, each in outcomes.items():
        print(f"{name:14}{each.p95 / best_p95:6.2f}{each.cpu_a_request / least_cpu:15.2f}")
    return [f"{name}: {fault}" for name, each in outcomes.items() for fault in each.faults]


def crowds(sites: Sites, students: int, sizes: Iterable[int], seconds: int) -> list[str]:
    """Ever larger ones, until one does not keep pace."""
    faults = []
    for acting in sorted(sizes):
        outcome = _crowd(sites, students, acting, seconds)
        faults += outcome.faults
        if acting <= TARGET_CROWD and outcome.p95 > TARGET_P95:
            faults.append(f"A crowd of {acting} has a p95 of over {TARGET_P95} s.")
        if not outcome.keeps_pace:
            break
    return faults


def one_machine(sites: Sites, acting: int, seconds: int) -> list[str]:
    return _crowd(sites, acting, acting, seconds, on_sqlite=True).faults


def ratios(sites: Sites, students: int, rounds: int) -> list[str]:
    print(f"\nA small course of 100 and a large one of {students:,}", flush=True)
    with sites.running(100, 100, *WEB_ALONE) as small, sites.running(students, 100, *WEB_ALONE) as large:
        return throughput.compare(small, large, rounds)


def heavy_requests(sites: Sites) -> list[str]:
    faults = []
    for database in ("SQLite", "PostgreSQL"):
        print(f"\nA student's home page on {database}", flush=True)
        running = sites.running(100, 100, *WEB_ALONE, on_sqlite=database == "SQLite")
        with running as (site, course), site.shared():
            faults += heavy.compare(site, course)
    return faults


def last_seconds(sites: Sites) -> list[str]:
    faults = []
    for database in ("SQLite", "PostgreSQL"):
        print(f"\n{deadline.STUDENTS} students hand in within two seconds, on {database}", flush=True)
        running = sites.running(100, deadline.STUDENTS, on_sqlite=database == "SQLite")
        with running as (site, course), site.shared():
            faults += [fault for _ in range(deadline.ROUNDS) for fault in deadline.rush(site, course)]
    return faults


def _crowd(
    sites: Sites,
    students: int,
    acting: int,
    seconds: int,
    *,
    server: str | None = None,
    on_sqlite: bool = False,
) -> Outcome:
    where = server or ("SQLite" if on_sqlite else "PostgreSQL")
    print(f"\n{acting} of {students:,} students at once, for {seconds} seconds, on {where}", flush=True)
    with sites.running(students, acting, server=server, on_sqlite=on_sqlite) as (site, course), site.shared():
        return let_crowd_in(site, course, seconds)
