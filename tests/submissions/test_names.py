import pytest

from peerassess.submissions.names import MASK, Names

ADA = Names(["Ada Lovelace"], ["ada.l@example.edu", "alovel3", "20261815"])


@pytest.mark.parametrize(
    ("names", "text", "found"),
    [
        (ADA, "It is optimal.\n\nAda Lovelace", ["Ada Lovelace"]),
        (ADA, "LOVELACE, ADA", ["LOVELACE, ADA"]),
        (ADA, "see ada_lovelace.py", ["ada_lovelace"]),
        (ADA, "It is optimal.\nada", ["ada"]),
        (ADA, "Write to ADA.L@example.edu (alovel3)", ["ADA.L@example.edu", "alovel3"]),
        (ADA, "No. 2026-1815", ["2026-1815"]),
        (Names(["José Núñez García"]), "By Jose Nunez.", ["Jose Nunez"]),
        (Names(["Jose Nunez"]), "Soy José Núñez.", ["José Núñez"]),
        (Names(["王小明"]), "我是王小明同学", ["王小明"]),
        (Names(["ليلى حسن"]), "كتبته ليلى حسن", ["ليلى حسن"]),
        (Names(["Will Smith"]), "It will end.\n\nThanks, Will", ["Will"]),
        (Names(["Will Mark"]), "Will Mark wrote this.", ["Will Mark"]),
        (Names(["Mark Young"]), "Mark each node.\n\n– Mark", ["Mark"]),
    ],
)
def test_a_writer_is_found_however_they_sign(names, text, found):
    assert names.found_in(text) == found
    assert names.mask(text).count(MASK) == len(found)
    assert names.found_in(names.mask(text)) == []


@pytest.mark.parametrize(
    ("names", "text"),
    [
        (Names(["Will Smith"], ["will"]), "Will it end? It will, as the search will stop."),
        (Names(["Mark Young"], ["mark"]), "Mark each node, then mark the young ones."),
        (Names(["Will Mark"]), "I will mark it, I will. Mark my words."),
        (Names(["May van Dyke"]), "It may end in May, as Van Emde Boas says."),
        (ADA, "Adaptive search in Canada takes 1202618159 steps."),
        (Names(["Ada Lovelace"], ["42"]), "The answer is 42."),
    ],
)
def test_ordinary_words_and_numbers_stay(names, text):
    assert names.mask(text) == text
