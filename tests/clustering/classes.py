"""Made-up classes whose true groups and scores are known."""

from importlib.util import find_spec
from itertools import product
from random import Random
from string import ascii_lowercase

import pytest

from clustering import Encoder, Question

LEXICAL = Encoder("lexical")
PROMPT = "Why are there seasons?"
IDEAS = {
    "tilt": "the axis is tilted, so sunlight arrives at a changing angle",
    "distance": "our planet moves closer during summer and further away during winter",
    "clouds": "thick clouds block heat for several months",
}
SCORES = {"tilt": 10.0, "distance": 4.0, "clouds": 0.0}
OPENINGS = ("", "I think ", "Because ", "We learned that ")
ENDINGS = (".", " each year.", ", mostly.")

needs_neural = pytest.mark.skipif(
    not (find_spec("sentence_transformers") and find_spec("gensim")), reason="needs the extra `neural`"
)


def seasons():
    """Twelve wordings of each idea. An id is the idea and a number."""
    return {
        f"{idea}-{number}": f"{opening}{text}{ending}"
        for idea, text in IDEAS.items()
        for number, (opening, ending) in enumerate(product(OPENINGS, ENDINGS))
    }


def idea_of(answer):
    return answer.partition("-")[0]


def scores_of(answers):
    return {answer: SCORES[idea_of(answer)] for answer in answers}


def numbered(texts, **more):
    return Question(dict(enumerate(texts)), **more)


def nonsense(words, seed):
    random = Random(seed)
    return " ".join("".join(random.choices(ascii_lowercase, k=6)) for _ in range(words))


def members(result):
    """The set of answers in each group, in the order of the groups."""
    return [
        {answer for answer, place in result.answers.items() if place.group == group.number}
        for group in result.groups
    ]


def ideas_by_group(result):
    return sorted(sorted({idea_of(answer) for answer in group}) for group in members(result))
