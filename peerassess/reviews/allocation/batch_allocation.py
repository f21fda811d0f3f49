"""Allocating every review at once, for instructors who prefer that to one at a time."""

import heapq
import random
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from peerassess.assignments.deadlines import Phase
from peerassess.assignments.models import Assignment
from peerassess.assignments.timeline import class_timeline
from peerassess.batches import BATCH_SIZE, in_batches
from peerassess.courses import log
from peerassess.courses.models import Membership
from peerassess.refusals import Refused
from peerassess.reviews.allocation.eligibility import SectionRule, barred_work
from peerassess.reviews.allocation.holding_back import hold_last_reviews
from peerassess.reviews.allocation.loads import expire_leases, shift_loads
from peerassess.reviews.allocation.same_reviewers import familiar_work
from peerassess.reviews.models import AdvanceAllocation, Review
from peerassess.submissions.models import Submission

State = Review.State
# A hand-in can commit a little after the time that it records.
COMMIT_DELAY = timedelta(minutes=1)
MAX_STUDENTS_AT_ONCE = 1000


@dataclass
class PoolEntry:
    pk: int
    section_id: int | None
    load: int


@dataclass
class MovableReview:
    """A review that its grader has not seen, and that can therefore still move to other work."""

    grader: Membership
    work: PoolEntry
    review: Review | None = None


class BatchAllocator:
    """Finds the least-reviewed work that a grader may have, with one heap for each section."""

    def __init__(
        self, assignment: Assignment, pool: dict[int, PoolEntry], closed: dict[int, set[int]]
    ) -> None:
        """`closed` is, by grader, the work that they have had or may not have."""
        self.assignment, self.pool, self.closed = assignment, pool, closed
        self.heaps: dict[int | None, list[tuple[int, float, int]]] = defaultdict(list)
        for work in pool.values():
            self.shift(work, 0)

    def shift(self, work: PoolEntry, change: int) -> None:
        work.load += change
        by_section = self.assignment.sections != Assignment.Sections.ANY
        heapq.heappush(
            self.heaps[work.section_id if by_section else None], (work.load, random.random(), work.pk)
        )

    def least_reviewed(self, grader: Membership) -> PoolEntry | None:
        closed, rule = self.closed[grader.pk], SectionRule.of(self.assignment, grader.section_id)
        heaps = (heap for section, heap in self.heaps.items() if rule.admits(section))
        best = min(filter(None, (self._first(heap, closed) for heap in heaps)), default=None)
        return self.pool[best[2]] if best else None

    def give(self, grader: Membership, work: PoolEntry) -> None:
        self.closed[grader.pk].add(work.pk)
        self.shift(work, 1)

    def even_out(self, movable: list[MovableReview]) -> None:
        """Move reviews from well-reviewed work to work that came late or that the last graders wrote."""
        moved = True
        while moved:
            moved = False
            lowest = min((work.load for work in self.pool.values()), default=0)
            for each in (one for one in movable if one.work.load > lowest + 1):
                work = self.least_reviewed(each.grader)
                if work and work.load + 1 < each.work.load:
                    self.closed[each.grader.pk].discard(each.work.pk)
                    self.shift(each.work, -1)
                    self.give(each.grader, work)
                    each.work, moved = work, True

    def _first(self, heap: list[tuple[int, float, int]], closed: set[int]) -> tuple[int, float, int] | None:
        passed = []
        while heap and (heap[0][2] in closed or self._is_stale(heap[0])):
            if not self._is_stale(entry := heapq.heappop(heap)):
                passed.append(entry)
        first = heap[0] if heap else None
        for entry in passed:
            heapq.heappush(heap, entry)
        return first

    def _is_stale(self, entry: tuple[int, float, int]) -> bool:
        return entry[0] != self.pool[entry[2]].load


def request_allocation(staff: Membership, assignment: Assignment) -> int | None:
    """How many reviews were added, or None where the class is so large that a worker will add them."""
    _refuse_unless_reviewing(assignment)
    added = None
    if assignment.authorships.count() <= MAX_STUDENTS_AT_ONCE:
        added = allocate_in_advance(assignment)
    else:
        # To the sweep, all the work has then joined the pool since the last allocation.
        first = assignment.submissions.earliest("final_at").final_at
        AdvanceAllocation.objects.update_or_create(assignment=assignment, defaults={"allocated_at": first})
    log.record(staff, gettext_noop("allocated reviews in advance"), about=assignment, after=added)
    return added


def allocate_in_advance(assignment: Assignment) -> int:
    """Fill the quota of everyone whose work is in the pool, and return how many reviews that added.

    Students who have handed in nothing may never come, so they are given reviews only when they ask.
    """
    _refuse_unless_reviewing(assignment)
    expire_leases(assignment)
    with transaction.atomic():
        AdvanceAllocation.objects.update_or_create(
            assignment=assignment, defaults={"allocated_at": timezone.now()}
        )
        authors = assignment.authorships.filter(submission__in=assignment.submissions.in_pool())
        students = Membership.objects.students().filter(pk__in=authors.values("member_id"), erased_at=None)
        graders = list(students.select_for_update(no_key=True).order_by("pk"))
        movable = _allocate(assignment, {grader.pk: grader for grader in graders})
        return _store(assignment, movable)


def due_for_allocation() -> QuerySet[Assignment]:
    """Open assignments that are allocated in advance, with work that joined the pool since the last time."""
    now = timezone.now()
    by_peers = Assignment.objects.exclude(mode=Assignment.Mode.STAFF)
    reviewing = by_peers.filter(review_by__gt=now, released_at=None, course__archived_at=None)
    pool = Submission.objects.in_pool().filter(assignment=OuterRef("pk"))
    newcomers = pool.filter(final_at__gt=OuterRef("advance_allocation__allocated_at") - COMMIT_DELAY)
    first_time = Q(allocation=Assignment.Allocation.IN_ADVANCE, advance_allocation=None) & Exists(pool)
    return reviewing.filter(first_time | Exists(newcomers))


def _refuse_unless_reviewing(assignment: Assignment) -> None:
    if class_timeline(assignment).phase != Phase.REVIEWING:
        raise Refused(_("Reviews can be handed out only while reviewing is open."))


def _allocate(assignment: Assignment, graders: dict[int, Membership]) -> list[MovableReview]:
    pool = {
        row[0]: PoolEntry(*row)
        for row in assignment.submissions.in_pool().values_list("pk", "section", "load")
    }
    closed = defaultdict(set, barred_work([assignment], graders.values()))
    has: Counter[int] = Counter()
    movable = []
    for review in assignment.reviews.peer().defer("draft", "decline_reason"):
        closed[review.grader_id].add(review.submission_id)
        has[review.grader_id] += review.is_unfinished or (
            review.state == State.FINISHED and review.excluded_at is None
        )
        unseen = review.is_unopened and not review.is_manual
        if unseen and review.grader_id in graders and review.submission_id in pool:
            movable.append(MovableReview(graders[review.grader_id], pool[review.submission_id], review))

    short = [grader for grader in graders.values() if has[grader.pk] < assignment.reviews_required]
    has.update(hold_last_reviews(assignment, random.sample(short, len(short))).keys())
    allocator = BatchAllocator(assignment, pool, closed)
    familiar = familiar_work(assignment, graders.values())
    for grader in short:
        rule = SectionRule.of(assignment, grader.section_id)
        for pk in familiar[grader.pk] - closed[grader.pk]:
            if (
                pk in pool
                and rule.admits(pool[pk].section_id)
                and has[grader.pk] < assignment.reviews_required
            ):
                allocator.give(grader, pool[pk])
                movable.append(MovableReview(grader, pool[pk]))
                has[grader.pk] += 1
    turns = [
        grader for grader in graders.values() for _ in range(assignment.reviews_required - has[grader.pk])
    ]
    random.shuffle(turns)
    for grader in turns:
        if work := allocator.least_reviewed(grader):
            allocator.give(grader, work)
            movable.append(MovableReview(grader, work))
    random.shuffle(movable)
    if assignment.same_reviewers:  # A draft's reviewer is moved only if moving the others was not enough.
        allocator.even_out([each for each in movable if each.work.pk not in familiar[each.grader.pk]])
    allocator.even_out(movable)
    return movable


def _store(assignment: Assignment, movable: list[MovableReview]) -> int:
    changed = [each for each in movable if each.review is None or each.review.submission_id != each.work.pk]
    replaced = [each.review for each in changed if each.review]
    for batch in in_batches(review.pk for review in replaced):
        Review.objects.filter(pk__in=batch).delete()
    new = (Review(assignment=assignment, grader=each.grader, submission_id=each.work.pk) for each in changed)
    Review.objects.bulk_create(new, BATCH_SIZE)
    changes = Counter(each.work.pk for each in changed)
    changes.subtract(review.submission_id for review in replaced)
    shift_loads(changes)
    return len(changed) - len(replaced)
