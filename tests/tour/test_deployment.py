import os
import subprocess
import sys


def test_the_deployment_check_is_clean_behind_tls(tmp_path):
    site = {"SITE_URL": "https://peers.example.edu", "PEERASSESS_DATA": str(tmp_path)}
    check = subprocess.run(
        [sys.executable, "-m", "peerassess", "check", "--deploy", "--fail-level", "WARNING"],
        env=os.environ | site | {"DJANGO_SETTINGS_MODULE": "peerassess.settings"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert check.returncode == 0, check.stderr
    assert "no issues (0 silenced)" in check.stdout
