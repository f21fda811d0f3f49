"""Any sentence-transformers model. It runs on a GPU when torch finds one."""

from functools import partial
from math import isinf

from sentence_transformers import SentenceTransformer
from transformers.utils.logging import disable_progress_bar

from clustering.encoders.pretrained import Encode
from clustering.encoders.windows import reading_whole


def load(source: str) -> Encode:
    disable_progress_bar()
    model = SentenceTransformer(source)
    encode = partial(model.encode, show_progress_bar=False)
    limit = model.max_seq_length
    return encode if isinf(limit) else reading_whole(encode, model.tokenizer, limit)
