"""XLM-R's pooled first token (Conneau et al., 2020)."""

from collections.abc import Sequence

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging

from clustering.encoders.pretrained import Encode
from clustering.encoders.windows import reading_whole

WINDOW = 512
BATCH = 16


class Pooled(torch.nn.Module):
    """Texts in, one vector each out. `top` is where fine-tuning adds its layer."""

    def __init__(self, source: str) -> None:
        super().__init__()
        logging.disable_progress_bar()
        # Otherwise loading reports, at length, that the language-model head goes unused.
        logging.set_verbosity_error()
        self.tokenizer = AutoTokenizer.from_pretrained(source)
        self.body = AutoModel.from_pretrained(source)
        self.top = torch.nn.Sequential()
        self.device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")

    def forward(self, texts: Sequence[str]) -> torch.Tensor:
        tokens = self.tokenizer(
            list(texts), padding=True, truncation=True, max_length=WINDOW, return_tensors="pt"
        )
        return self.top(self.body(**tokens.to(self.device)).pooler_output)

    def encoder(self) -> Encode:
        self.to(self.device).eval()
        return reading_whole(self._encode, self.tokenizer, WINDOW)

    def _encode(self, texts: Sequence[str]) -> np.ndarray:
        with torch.inference_mode():
            batches = [self(texts[start : start + BATCH]) for start in range(0, len(texts), BATCH)]
        return torch.cat(batches).cpu().numpy()


def load(source: str) -> Encode:
    return Pooled(source).encoder()
