"""The encoders by name, and whether this installation can run them."""

from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from clustering.errors import EncoderUnavailable

PUBLISHED_ENCODERS = ("fasttext", "xlm-r-12", "xlm-r-24", "xlm-r-finetuned")
ENCODERS = ("lexical", "neural", *PUBLISHED_ENCODERS)
FINETUNED_WEIGHTS = "finetuned.safetensors"
DEFAULT_MODELS = {
    "neural": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "xlm-r-12": "FacebookAI/xlm-roberta-base",
    "xlm-r-24": "FacebookAI/xlm-roberta-large",
}


def _default_name() -> str:
    return "neural" if find_spec("sentence_transformers") else "lexical"


@dataclass(frozen=True)
class Encoder:
    """How answers become vectors.

    `name` is one of ENCODERS, or the name or folder of a sentence-transformers model. `model` is the
    .bin or .vec file of `fasttext`, the folder that `fine_tune` wrote for `xlm-r-finetuned`, and for the
    others a name or folder to load in place of the usual model. Vectors are kept in the folder `cache`.
    """

    name: str = field(default_factory=_default_name)
    model: str = ""
    cache: Path | None = None

    @property
    def source(self) -> str:
        """The name, file or folder to load."""
        if self.name in ENCODERS:
            return self.model or DEFAULT_MODELS.get(self.name, "")
        return self.name

    def missing(self) -> str | None:
        """A sentence on how to get this encoder, or None if it is installed. Loads and downloads nothing."""
        if self.name == "lexical":
            return None
        if not self.name:
            return f"Name an encoder: {', '.join(ENCODERS)}, or a sentence-transformers model."
        if not find_spec("gensim" if self.name == "fasttext" else "sentence_transformers"):
            return (
                f'The encoder {self.name} is not installed. Run `pip install ".[neural]"` in the folder '
                "that peerassess was installed from, or choose the encoder lexical."
            )
        if self.name == "fasttext" and not Path(self.model).is_file():
            cause = f"{self.model} is not a file" if self.model else "none was named"
            return (
                f"The encoder fasttext needs a .bin or .vec file as its model, and {cause}. "
                "https://fasttext.cc/docs/en/crawl-vectors.html has them for 157 languages."
            )
        return None

    def untrained(self) -> bool:
        """Whether `fine_tune` has yet to write this encoder's model."""
        return self.name == "xlm-r-finetuned" and not (
            self.model and Path(self.model, FINETUNED_WEIGHTS).is_file()
        )


def ready(encoder: Encoder | None) -> Encoder:
    """The given encoder or the default, if this installation can run it."""
    encoder = encoder or Encoder()
    if advice := encoder.missing():
        raise EncoderUnavailable(advice)
    if encoder.untrained():
        raise EncoderUnavailable(
            f"There is no fine-tuned model in the folder '{encoder.model}'. Train one on staff scores first."
        )
    return encoder
