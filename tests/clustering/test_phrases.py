from clustering import phrases


def test_of_many_long_repeated_answers_only_the_beginnings_are_read(monkeypatch):
    texts = [f"{start}. {'so it goes. ' * 100}{end}" for start, end in [("tilt", "axis"), ("clouds", "rain")]]
    groups = [[(text, 9)] for text in texts]
    assert [set(found) for found in phrases.distinctive_phrases(groups)] == [
        {"tilt", "axis"},
        {"clouds", "rain"},
    ]
    monkeypatch.setattr(phrases, "ENOUGH_TEXT", 100)
    assert phrases.distinctive_phrases(groups) == [("tilt",), ("clouds",)]


def test_phrases_are_whole_sentences_or_clauses():
    strong = "because steel has a higher strength"
    rambling = f"well, after thinking about it for a rather long time yesterday evening, {strong}"
    groups = [
        [(f"{strong}. that is all", 1), (rambling, 1), (strong, 2)],
        [("it is cheap (to buy, and to weld)", 3)],
        [(" ".join(["endless"] * 30), 2)],
    ]
    first, second, third = (found[0] for found in phrases.distinctive_phrases(groups))
    assert (first, second) == (strong, "it is cheap (to buy, and to weld)")
    assert third == " ".join(["endless"] * 9) + "…"
