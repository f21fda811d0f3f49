"""Running `cleaning` in its child process."""

import errno
import json
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from peerassess.disk import is_full
from peerassess.submissions import cleaning
from peerassess.submissions.names import Names

MAX_SECONDS = 240


def run_cleaner(folder: Path, name: str, names: Names, megabytes: Mapping[str, int]) -> cleaning.Cleaned:
    """On the folder's file `original`. `megabytes` has the kinds to accept, each with its largest size."""
    asked = {"name": name, "names": asdict(names), "megabytes": megabytes}
    try:
        child = subprocess.run(
            [sys.executable, "-m", cleaning.__name__, folder],
            input=json.dumps(asked).encode(),
            capture_output=True,
            timeout=MAX_SECONDS,
            check=True,
        )
    except subprocess.TimeoutExpired:
        raise cleaning.Unusable("slow") from None
    except subprocess.CalledProcessError:
        outcome: dict[str, Any] = {"unusable": ["damaged"]}
    else:
        outcome = json.loads(child.stdout)
    if "unusable" in outcome:
        if is_full(folder):  # To a parser, a copy that it could not write may look like a damaged file.
            raise OSError(errno.ENOSPC, "No room to clean a file")
        raise cleaning.Unusable(*outcome["unusable"])
    return cleaning.Cleaned(**outcome)
