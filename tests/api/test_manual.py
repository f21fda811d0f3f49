import os
import re
import subprocess
import sys
from pathlib import Path

from tests.api.clients import Caller
from tests.factories import make_user

MANUAL = Path(__file__).parents[2] / "docs" / "api.md"


def test_the_script_in_the_manual_prints_what_it_says(live_server):
    script, output = re.findall(r"```\w+\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    site = {"PEERASSESS_URL": live_server.url, "PEERASSESS_TOKEN": Caller(make_user(can_teach=True)).key}

    ran = subprocess.run(
        [sys.executable, "-c", script],
        env=os.environ | site | {"no_proxy": "*"},
        capture_output=True,
        text=True,
    )

    assert (ran.stderr, ran.stdout) == ("", output)
