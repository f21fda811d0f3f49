from io import BytesIO
from pathlib import Path

from PIL import Image, ImageOps, UnidentifiedImageError

from peerassess.submissions.cleaning import MAX_MEGAPIXELS, Cleaned, Unusable

FORMATS = ["JPEG", "PNG", "WEBP", "GIF", "BMP"]
LONGEST_SIDE = 2400
QUALITY = 88


def clean_image(original: Path) -> Cleaned:
    copy = redrawn(original.read_bytes())
    for name in ("copy.jpg", "1.jpg"):
        original.with_name(name).write_bytes(copy)
    return Cleaned("jpg", pictures=1, is_opaque=True)


def redrawn(data: bytes, if_unknown: str = "format") -> bytes:
    """The pixels alone, upright on a white sheet: no EXIF, XMP, profile or comment comes along."""
    try:
        image = Image.open(BytesIO(data), formats=FORMATS)
    except UnidentifiedImageError:
        raise Unusable(if_unknown) from None
    except Image.DecompressionBombError:
        raise Unusable("pixels") from None
    if image.width * image.height > MAX_MEGAPIXELS * 1_000_000:
        raise Unusable("pixels")
    # Converting 16-bit grey would clip it to white.
    pixels = image.point(lambda value: value / 257).convert("L") if image.mode == "I;16" else image
    pixels.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    upright = ImageOps.exif_transpose(pixels).convert("RGBA")
    sheet = Image.new("RGB", upright.size, "white")
    sheet.paste(upright, mask=upright)
    copy = BytesIO()
    sheet.save(copy, "JPEG", quality=QUALITY)
    return copy.getvalue()
