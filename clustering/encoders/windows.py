"""Reading a text that is longer than a transformer's window."""

from collections.abc import Sequence
from itertools import pairwise
from math import ceil

import numpy as np
from transformers import PreTrainedTokenizerBase

from clustering.encoders.pretrained import Encode

# Left free for the model's own tokens, and for a word that tokenizes differently once it is cut.
SPARE_TOKENS = 8


def windows(text: str, tokenizer: PreTrainedTokenizerBase, limit: int) -> list[str]:
    """The text in the fewest pieces of equal length that each fit into `limit` tokens."""
    spans = tokenizer(
        text, add_special_tokens=False, return_offsets_mapping=True, verbose=False
    ).offset_mapping
    count = ceil(len(spans) / (limit - SPARE_TOKENS))
    cuts = [spans[len(spans) * piece // count][0] for piece in range(1, count)]
    return [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]


def reading_whole(encode: Encode, tokenizer: PreTrainedTokenizerBase, limit: int) -> Encode:
    """Like `encode`, but a long text gets the mean vector of its windows where it would be cut short."""

    def encode_whole(texts: Sequence[str]) -> np.ndarray:
        pieces = [windows(text, tokenizer, limit) for text in texts]
        vectors = encode([piece for text in pieces for piece in text])
        ends = np.cumsum([len(text) for text in pieces])
        return np.array([text.mean(axis=0) for text in np.split(vectors, ends[:-1])])

    return encode_whole
