"""Counting words. The editor is handed `WORD`, so it is written in what Python and JavaScript read alike."""

import re
import unicodedata

SPACES = r"\u0000-\u0020\u0085\u00a0\u1680\u2000-\u200b\u2028\u2029\u202f\u205f\ufeff"
# Long dashes, and the punctuation of Chinese and Japanese, part words without a space.
BREAKS = r"\u2014\u2015\u3000-\u3003\uff01\uff08\uff09\uff0c\uff1a\uff1b\uff1f"
UNSPACED_SCRIPTS = (
    r"\u0e00-\u109f\u1780-\u17ff"  # Thai, Lao, Tibetan, Burmese, Khmer
    r"\u3005-\u312f\u31f0-\u31ff\uff66-\uff9f"  # Kana, Bopomofo
    r"\u3400-\ua48f\uf900-\ufaff"  # Han, Yi
    "\U00020000-\U000323af"  # Rare Han
)
WORD = re.compile(f"[{UNSPACED_SCRIPTS}]|[^{SPACES}{BREAKS}{UNSPACED_SCRIPTS}]+")
LETTER_OR_DIGIT = re.compile(r"[^\W_]")


def count_words(text: str) -> int:
    """What has no letter or digit, such as a bullet or a fence of code, is no word."""
    return sum(1 for word in WORD.findall(text) if LETTER_OR_DIGIT.search(word))


def plain_words(text: str) -> list[str]:
    """The words that `count_words` counts, in a form that is the same for "Good!", "*good*" and "GOOD"."""
    # Split first: NFKC makes a Chinese comma an ordinary one, which parts no words.
    typed = WORD.findall(unicodedata.normalize("NFC", text))
    words = (unicodedata.normalize("NFKC", word).casefold() for word in typed)
    return [word if word.isalnum() else _bare(word) for word in words if LETTER_OR_DIGIT.search(word)]


def _bare(word: str) -> str:
    """Its letters, marks and numbers."""
    return "".join(each for each in word if unicodedata.category(each)[0] in "LMN")
