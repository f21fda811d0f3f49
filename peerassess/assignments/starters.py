"""Rubrics to start from."""

from decimal import Decimal
from typing import NamedTuple

from django.utils.translation import gettext as _

from peerassess.assignments.models import FileKind
from peerassess.assignments.rubrics import CriterionSpec, LevelSpec, Rubric


class Starter(NamedTuple):
    title: str
    rubric: Rubric
    accepts: tuple[FileKind, ...] = ()


def starter_rubrics() -> dict[str, Starter]:
    clarity = _criterion(
        _("Clarity"),
        1,
        _("I could not follow it."),
        _("I had to read it twice, or guess at what was meant."),
        _("It is easy to follow, with a few loose sentences."),
        _("Every sentence is clear and needed."),
    )
    short_answer = [
        _criterion(
            _("Correctness"),
            2,
            _("It is wrong, or does not address the question."),
            _("Part of it is right, but there is a serious error."),
            _("It is right but for a small slip or gap."),
            _("It is right and complete."),
        ),
        _criterion(
            _("Reasoning"),
            2,
            _("It gives no reasons."),
            _("It gives reasons that do not lead to the conclusion."),
            _("The reasons hold, but a step is left out."),
            _("Each step follows from the one before."),
        ),
        clarity,
    ]
    essay = [
        _criterion(
            _("Thesis"),
            1,
            _("It takes no position."),
            _("The position is vague, or shifts along the way."),
            _("The position is clear, but broad or obvious."),
            _("The position is clear, specific and worth arguing."),
        ),
        _criterion(
            _("Evidence"),
            2,
            _("The claims have no support."),
            _("Sources or examples appear, but are not tied to the claims."),
            _("The main claims are supported."),
            _("The claims are supported, and objections are answered."),
        ),
        _criterion(
            _("Structure"),
            1,
            _("The parts could come in any order."),
            _("There is an order, with jumps and repetition."),
            _("Each paragraph has one point."),
            _("Each paragraph builds on the one before."),
        ),
        clarity,
    ]
    problem = [
        _criterion(
            _("Approach"),
            2,
            _("No method is shown."),
            _("The method cannot solve this problem."),
            _("The method suits the problem, but is not justified."),
            _("The method suits the problem, and its assumptions are stated."),
        ),
        _criterion(
            _("Working"),
            2,
            _("No steps are shown."),
            _("There are several errors, or large gaps."),
            _("There is one slip that does not spoil the method."),
            _("Every step is right."),
        ),
        _criterion(
            _("Result"),
            1,
            _("There is none."),
            _("It does not follow from the working."),
            _("It follows from the working, but is not checked or interpreted."),
            _("It is right, and checked or interpreted."),
        ),
    ]
    code = [
        _criterion(
            _("Behaviour"),
            3,
            _("It does not run, or solves another problem."),
            _("It fails on ordinary input."),
            _("It works on ordinary input, but misses an edge case."),
            _("It works, edge cases included."),
        ),
        _criterion(
            _("Readability"),
            2,
            _("I could not tell what it does."),
            _("Names mislead, or much is repeated."),
            _("It is readable, with a few tangled places."),
            _("Names and structure explain it."),
        ),
    ]
    project = [
        _criterion(
            _("Aim"),
            1,
            _("I could not tell what the team set out to do."),
            _("The aim is vague, or the work drifts away from it."),
            _("The aim is clear, and most of the work serves it."),
            _("The aim is clear and demanding, and all of the work serves it."),
        ),
        _criterion(
            _("Quality of the work"),
            2,
            _("Little or nothing was carried out."),
            _("Important parts are unfinished or faulty."),
            _("It is complete and sound, with small flaws."),
            _("It is complete and sound, and the team's choices are explained."),
        ),
        clarity,
    ]
    return {
        "short-answer": Starter(_("Short answer"), short_answer),
        "essay": Starter(_("Essay"), essay, (FileKind.DOCUMENTS,)),
        "problem": Starter(_("Worked problem"), problem, (FileKind.DOCUMENTS, FileKind.PICTURES)),
        "code": Starter(_("Code"), code, (FileKind.CODE,)),
        "project": Starter(_("Project"), project, (FileKind.DOCUMENTS, FileKind.CODE, FileKind.MEDIA)),
        "plain": Starter(_("Plain score from 0 to 10"), []),
    }


def _criterion(title: str, weight: int, *descriptions: str) -> CriterionSpec:
    # Not evenly spaced: work that is good throughout should get the grade that teachers mean by "good".
    steps = [(_("Missing"), 0), (_("Weak"), 5), (_("Good"), 8), (_("Excellent"), 10)]
    levels = [
        LevelSpec(name, Decimal(points), text)
        for (name, points), text in zip(steps, descriptions, strict=True)
    ]
    return CriterionSpec(title, levels, Decimal(weight))
