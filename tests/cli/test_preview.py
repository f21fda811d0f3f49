import subprocess
import sys

from click.testing import CliRunner

from peerassess.cli import commands
from peerassess.cli.preview import preview


def test_roster_prints_as_csv_without_django(tmp_path):
    file = tmp_path / "class.csv"
    file.write_text("Nom;Prénom;Courriel\nLi;Ana;ana@uni.example\nEk;Bo;bo@\n", encoding="utf-16")
    script = "import sys; sys.modules['django'] = None; from peerassess.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", script, "preview", "roster", file], capture_output=True, text=True
    )
    assert done.stdout.splitlines() == ["name,email,login,student_id,section", "Ana Li,ana@uni.example,,,"]
    assert "skipped row 3" in done.stderr


def test_unknown_column_is_explained_and_can_be_named():
    text = "Navn,Why?\nAna,=because\n"
    refused = CliRunner().invoke(preview, ["answers", "-"], input=text)
    assert refused.exit_code == 1
    assert "--column HEADER=ROLE" in refused.stderr
    named = CliRunner().invoke(preview, ["answers", "-", "--column", "Navn=name"], input=text)
    assert named.stdout.splitlines() == ["student,question,text", "Ana,Why?,'=because"]


def test_a_mistyped_command_gets_no_traceback():
    assert "No such command 'preveiw'" in CliRunner().invoke(commands, ["--", "preveiw"]).stderr
