"""Many students at once while runs compute, and afterwards the database against their ledgers."""

import json
import os
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from random import Random
from statistics import median
from typing import Any, NamedTuple

from django.db.models import Count, F
from django.urls import reverse

from benchmarks.load.course import Course, essay
from benchmarks.load.files import report
from benchmarks.load.processor import WEB, seconds_used
from peerassess.courses.models import Membership
from peerassess.reviews.allocation.leases import lease_review
from peerassess.reviews.models import Comment
from peerassess.runs.control import start_run
from peerassess.runs.models import Run, RunKind
from peerassess.submissions.drafts import save_draft
from peerassess.submissions.models import Answer, Attachment, Draft, Version
from tests.services.site import Site

PACE_SECONDS = 10
ACTIONS = ("autosave", "upload", "hand_in", "lease", "comment", "finish")
SHARE_UPLOADING = 1 / 20  # In each minute, so the whole crowd would have uploaded in twenty.
MOST_BEHIND = 2  # In seconds.


class Outcome(NamedTuple):
    p95: float
    cpu_a_request: float
    keeps_pace: bool
    faults: list[str]


def plan_for(course: Course) -> dict[str, Any]:
    reviewed = course.reviewing.questions.get()
    return {
        "work": reverse("work", args=[course.writing.public_id]),
        "autosave": reverse("work-autosave", args=[course.writing.public_id]),
        "upload": reverse("work-upload", args=[course.writing.public_id, course.writing.questions.get().pk]),
        "next": reverse("reviews-next", args=[course.reviewing.public_id]),
        "comment": f"questions/{reviewed.pk}/comment/",  # After the address of a review.
        "answer_field": f"answer-{course.writing.questions.get().pk}",
        "comment_field": f"q{reviewed.pk}-comment",
        "levels": {
            f"q{reviewed.pk}-criterion-{each.pk}": [level.pk for level in each.levels.all()]
            for each in reviewed.criteria.all()
        },
    }


def let_crowd_in(site: Site, course: Course, seconds: int) -> Outcome:
    """Prints the latencies."""
    plan, file = site.folder / "plan.json", site.folder / "report.pdf"
    file.write_bytes(report())
    students = [_student(course, member_id, place) for place, member_id in enumerate(course.sessions)]
    timetable = {"pace": PACE_SECONDS, "seconds": seconds, "actions": ACTIONS, "students": students}
    plan.write_text(
        json.dumps(plan_for(course) | timetable | {"file": str(file), "uploading": SHARE_UPLOADING})
    )
    options = {
        "locustfile": Path(__file__).with_name("locustfile.py"),
        "host": site.url,
        "users": len(students),
        "spawn-rate": len(students),
        "loglevel": "ERROR",
    }
    command = [sys.executable, "-m", "locust", "--headless", "--only-summary"]
    command += [f"--{name}={value}" for name, value in options.items()]
    log, runs = site.folder / "locust.log", course.graded.runs.filter(kind=RunKind.GRADING)
    used_before = seconds_used(site)
    with log.open("w") as output:
        locust = subprocess.Popen(command, env=os.environ | {"LOAD_PLAN": plan}, stdout=output, stderr=output)
        try:
            while locust.poll() is None:
                if not runs.active().exists():
                    start_run(course.graded, RunKind.GRADING)
                time.sleep(0.5)
        finally:
            locust.kill()
    used = seconds_used(site) - used_before

    assert plan.with_name("outcome.json").exists(), log.read_text()
    outcome = json.loads(plan.with_name("outcome.json").read_text())
    print(f"  {'':26}{'requests':>9}{'p50 s':>8}{'p95 s':>8}")
    for name, (requests, p50, p95) in outcome["times"].items():
        print(f"  {name:26}{requests:9}{p50:8.2f}{p95:8.2f}")
    # Where the site is slower than the crowd, the line grows, and the last to act wait longest.
    last_round = median(outcome["delays"][-len(students) :])
    keeps_pace = last_round < MOST_BEHIND and max(outcome["delays"]) < PACE_SECONDS
    print(
        f"  {'It kept pace' if keeps_pace else 'It fell behind'}. The last actions were over",
        f"{last_round:.2f} s late at the median, and any at worst {max(outcome['delays']):.1f} s.",
    )
    finished = runs.filter(state=Run.State.FINISHED).count()
    print(f"  Grading runs meanwhile: {runs.count()} begun, {finished} finished")
    requests, _p50, p95 = outcome["times"]["Aggregated"]
    print("  CPU seconds:", ", ".join(f"{name} {each:.0f}" for name, each in used.most_common()))
    print(f"  The web processes used {used[WEB] / requests * 1000:.1f} ms a request.", flush=True)

    faults = [f"{run} failed: {run.error}" for run in runs.filter(state=Run.State.FAILED)]
    faults += [f"{times} times, {what}" for what, times in Counter(outcome["failures"]).items()]
    faults += _discrepancies(course, outcome["ledgers"])
    return Outcome(p95, used[WEB] / requests, keeps_pace, faults)


def _student(course: Course, member_id: int, place: int) -> dict[str, Any]:
    """Each begins at another point of the evening, so that all actions go on at once."""
    member, first_action = Membership.objects.get(pk=member_id), place % len(ACTIONS)
    ledger = {"revision": 0, "draft": "", "hand_ins": [], "files": [], "reviews": {}, "comments": []}
    student = {
        "id": str(member_id),
        "session": course.sessions[member_id],
        "arrives": 1 + PACE_SECONDS * place / len(course.sessions),
        "first_action": first_action,
        "ledger": ledger,
    }
    if first_action > ACTIONS.index("lease"):
        review = lease_review(member, course.reviewing)
        student["review_url"] = reverse("reviews-write", args=[course.reviewing.public_id, review.public_id])
        ledger["reviews"] = {review.public_id: None}
    elif 0 < first_action <= ACTIONS.index("hand_in"):
        ledger["draft"] = essay(Random(place))
        texts = {course.writing.questions.get().pk: ledger["draft"]}
        ledger["revision"] = save_draft(member, course.writing, texts=texts, revision=0).revision
    return student


def _discrepancies(course: Course, ledgers: dict[str, dict[str, Any]]) -> list[str]:
    faults, key = [], str(course.writing.questions.get().pk)
    for member_id in course.sessions:
        draft = course.writing.drafts.filter(member=member_id).first() or Draft()
        versions = Version.objects.filter(submission__assignment=course.writing, handed_in_by=member_id)
        answers = Answer.objects.filter(submission__assignment=course.writing, submission__authors=member_id)
        stored = {
            "revision": draft.revision,
            "draft": draft.texts.get(key, ""),
            "answer": [answer.text for answer in answers],
            "hand_ins": [version.texts[key] for version in versions],
            "files": [file.name for file in Attachment.objects.filter(uploaded_by=member_id).order_by("pk")],
            "comments": [
                [each.review.public_id, each.text, each.anchor["start"]]
                for each in Comment.objects.on_passages().filter(review__grader=member_id).order_by("pk")
            ],
            "reviews": {
                review.public_id: next(([each.comment, each.levels] for each in review.scores.all()), None)
                for review in course.reviewing.reviews.filter(grader=member_id)
            },
        }
        ledger = ledgers[str(member_id)] | {"answer": ledgers[str(member_id)]["hand_ins"][-1:]}
        if differing := [name for name, value in stored.items() if value != ledger[name]]:
            faults.append(f"Member {member_id}: not stored as acknowledged: {', '.join(differing)}.")
    counted = course.reviewing.submissions.annotate(found=Count("reviews"))
    if wrong := counted.exclude(load=F("found")).count():
        faults.append(f"{wrong} submissions have miscounted their reviews.")
    return faults
