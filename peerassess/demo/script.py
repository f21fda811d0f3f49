"""The shape of course.toml, and answers written from it."""

from decimal import Decimal
from importlib.resources import files
from random import Random

import msgspec


class Approach(msgspec.Struct):
    """One line of thought that students take on a question."""

    share: int
    worth: float
    claims: list[str]
    reasons: list[str]
    details: list[str]
    comments: list[str]
    program: str = ""
    items: dict[str, Decimal] = {}  # The rubric items that staff give it, with their points.


class WrittenAnswer(msgspec.Struct):
    text: str
    worth: float
    take: Approach


class QuestionScript(msgspec.Struct):
    title: str
    prompt: str
    reference: str
    takes: list[Approach]

    def answer(self, skill: float, random: Random) -> WrittenAnswer:
        """Abler students lean towards the better takes, and say more."""
        leanings = [take.share * (0.3 + 1.4 * skill) ** (take.worth / 5 - 0.8) for take in self.takes]
        take = random.choices(self.takes, leanings)[0]
        parts, worth = [random.choice(take.claims)], take.worth
        for sentences, chance in ((take.reasons, 0.7 + 0.3 * skill), (take.details, 0.3 + 0.5 * skill)):
            if random.random() < chance:
                parts.append(random.choice(sentences))
                worth += 0.5 + take.worth / 7
        return WrittenAnswer(" ".join(parts).replace("\n ", "\n").strip(), min(worth, 10), take)


class AssignmentScript(msgspec.Struct):
    title: str
    due_day: int
    instructions: str
    questions: list[QuestionScript]
    is_staff_graded: bool = False
    is_released: bool = False
    program_name: str = ""  # With it, students hand in the program of their take.


class CourseScript(msgspec.Struct):
    name: str
    term: str
    time_zone: str
    given_names: list[str]
    family_names: list[str]
    assignments: list[AssignmentScript]


def read_script() -> CourseScript:
    return msgspec.toml.decode((files(__package__) / "course.toml").read_bytes(), type=CourseScript)
