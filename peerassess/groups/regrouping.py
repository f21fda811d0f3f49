"""From a clustering run's groups, which never change, to those that staff edit.

Groups that staff named or filled keep their answers. The rest are grouped as the run says.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from peerassess.assignments.models import Question
from peerassess.batches import upsert
from peerassess.groups.arranging import new_group
from peerassess.groups.locking import lock_workspace
from peerassess.groups.models import AnswerGroup, GroupPlacement, Workspace
from peerassess.groups.naming import AS_FOUND
from peerassess.groups.steps import groups_in_steps
from peerassess.groups.suggesting import is_stale, request_refresh
from peerassess.runs.models import Cluster, ClusterPlacement, QuestionRun, Run, RunKind


def questions_behind() -> QuerySet[Question]:
    """Those with a finished run that is newer than their groups."""
    up_to_date = Workspace.objects.filter(
        question=OuterRef("question"), run__snapshot_at__gte=OuterRef("run__snapshot_at")
    )
    question_runs = QuestionRun.objects.filter(
        ~Exists(up_to_date), run__kind=RunKind.CLUSTERING, run__state=Run.State.FINISHED
    )
    return Question.objects.filter(
        pk__in=question_runs.values("question"), assignment__course__archived_at=None
    )


@transaction.atomic
def catch_up(question: Question) -> None:
    """Take up the latest run, and ask for new suggestions if there is anything new to go on."""
    workspace = lock_workspace(question)
    run = Run.objects.current(question.assignment, RunKind.CLUSTERING)
    if run and run.pk != workspace.run_id:
        _copy_clusters(run, question)
        # Edited groups keep their phrases, and get new ones with the next refresh.
        workspace.run, workspace.arrangement = run, AS_FOUND
        workspace.save(update_fields=["run", "arrangement"])
    if is_stale(workspace):
        request_refresh(question)


def _copy_clusters(run: Run, question: Question) -> None:
    groups = question.groups.in_bulk()
    before = dict(GroupPlacement.objects.filter(group__question=question).values_list("answer", "group"))
    kept = {answer: group for answer, group in before.items() if groups[group].is_kept}
    unused = {pk: group for pk, group in groups.items() if not group.is_kept}

    subgroups: dict[int, dict[int, list[ClusterPlacement]]] = defaultdict(lambda: defaultdict(list))
    for each in ClusterPlacement.objects.filter(cluster__run=run, cluster__question=question).order_by(
        "subgroup"
    ):
        subgroups[each.cluster_id][each.subgroup].append(each)

    placed: list[GroupPlacement] = []
    for cluster in run.clusters.filter(question=question).order_by("number"):
        homes, members = dict(kept), subgroups[cluster.pk].values()
        for found in members:
            # A late answer joins a kept group if most of the answers closest to it are there.
            home = _commonest(before.get(each.answer_id) for each in found)
            if home and groups[home].is_kept and groups[home].kind != AnswerGroup.Kind.ASIDE:
                homes |= {each.answer_id: home for each in found if each.answer_id not in before}
        free = [each.answer_id for found in members for each in found if each.answer_id not in homes]
        if free:
            # The group that held most of them lives on, with its number and its address.
            heir = _commonest(before[answer] for answer in free if before.get(answer) in unused)
            homes |= dict.fromkeys(
                free, _describe(unused.pop(heir) if heir else new_group(question), cluster)
            )
        for found in members:
            subgroup = len(placed) + 1
            placed += [_placement(each, homes[each.answer_id], subgroup) for each in found]

    GroupPlacement.objects.filter(group__question=question, group__is_kept=False).delete()
    upsert(GroupPlacement, placed, ["answer"], update=["subgroup", "turn", "x", "y"])
    question.groups.filter(placements=None).exclude(pk__in=groups_in_steps(question)).delete()


def _commonest(group_ids: Iterable[int | None]) -> int | None:
    counts = Counter(filter(None, group_ids))
    return max(sorted(counts), key=counts.__getitem__, default=None)


def _describe(group: AnswerGroup, cluster: Cluster) -> int:
    group.kind = AnswerGroup.Kind.BLANK if cluster.is_blank else AnswerGroup.Kind.SIMILAR
    group.phrases, group.typical_id = cluster.phrases, cluster.typical_id
    group.save()
    return group.pk


def _placement(found: ClusterPlacement, group_id: int, subgroup: int) -> GroupPlacement:
    return GroupPlacement(
        answer_id=found.answer_id,
        group_id=group_id,
        subgroup=subgroup,
        turn=found.order,
        x=found.x,
        y=found.y,
    )
