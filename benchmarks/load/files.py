"""What students upload."""

from io import BytesIO
from random import Random

import numpy as np
from PIL import Image

from benchmarks.load.course import essay
from tests.submissions.files import pdf


def report() -> bytes:
    random = Random(0)
    return pdf(*(essay(random) for _page in range(5)))


def phone_photo() -> bytes:
    """Twelve megapixels, with enough grain to take about 3 MB."""
    grain = np.random.default_rng(0).integers(110, 140, (3000, 4000), dtype=np.uint8)
    file = BytesIO()
    Image.fromarray(grain).convert("RGB").save(file, "JPEG")
    return file.getvalue()
