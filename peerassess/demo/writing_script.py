"""The shape of writing.toml."""

from importlib.resources import files

import msgspec


class ScriptedText(msgspec.Struct):
    """A paragraph of an essay, or a team's whole proposal."""

    text: str
    weak: str  # The words that reviewers comment on.
    comments: list[str]
    better: str = ""
    worth: float = 0


class EssayPart(msgspec.Struct):
    paragraphs: list[ScriptedText]


class EssayScript(msgspec.Struct):
    title: str
    prompt: str
    praise: list[str]
    advice: list[str]
    replies: list[str]
    parts: list[EssayPart]


class ProjectScript(msgspec.Struct):
    title: str
    prompt: str
    praise: list[str]
    advice: list[str]
    notes: list[str]
    proposals: list[ScriptedText]


class WritingScript(msgspec.Struct):
    name: str
    essay: EssayScript
    project: ProjectScript


def read_writing_script() -> WritingScript:
    return msgspec.toml.decode((files(__package__) / "writing.toml").read_bytes(), type=WritingScript)
