"""Cleans the file `original` in the given folder. Names come on standard input; the outcome is printed."""

import json
import sys
from dataclasses import asdict
from pathlib import Path

from peerassess.submissions.cleaning import MAX_TEXT_LENGTH, Cleaned, Unusable
from peerassess.submissions.cleaning.pdf import clean_pdf
from peerassess.submissions.cleaning.pictures import clean_image
from peerassess.submissions.cleaning.word import clean_docx
from peerassess.submissions.names import Names

MEMORY_LIMIT = 2 * 1024**3


def clean(original: Path, names: Names) -> Cleaned:
    """The content decides what a file is; its name is often wrong."""
    with original.open("rb") as file:
        start = file.read(1024)
    if start.startswith(b"PK"):
        cleaned = clean_docx(original, names)
    elif b"%PDF-" in start:
        cleaned = clean_pdf(original, names)
    else:
        cleaned = clean_image(original)
    if len(cleaned.text) > MAX_TEXT_LENGTH:
        raise Unusable("text")
    return cleaned


if __name__ == "__main__":
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT, MEMORY_LIMIT))
    try:
        print(json.dumps(asdict(clean(Path(sys.argv[1]) / "original", Names(**json.load(sys.stdin))))))
    except Unusable as unusable:
        print(json.dumps({"reason": str(unusable)}))
