"""A PDF's copy is made of pictures of its pages, with names blacked out.

Nothing else of the file survives: no metadata, XMP, annotations, layers, embedded files or text under a bar.
"""

from pathlib import Path
from unicodedata import bidirectional

import pypdfium2 as pdfium
from PIL import Image, ImageDraw

from peerassess.submissions.cleaning import MAX_PAGES, MAX_TEXT_LENGTH, Cleaned, Unusable
from peerassess.submissions.cleaning.pictures import QUALITY
from peerassess.submissions.names import Names, Span

LONGEST_SIDE = 1800
# A page with more of it under pictures is a scan, whatever heading was typed above them.
SCANNED_SHARE = 0.4


def clean_pdf(original: Path, names: Names) -> Cleaned:
    document, names = _opened(original), _also_mirrored(names)
    texts: list[str] = []
    names_hidden, has_scans = 0, False
    for number, page in enumerate(document, 1):
        letters = page.get_textpage()
        text = _text_of(letters)
        spans = names.spans(text)
        scale = LONGEST_SIDE / max(page.get_size())
        sheet = _drawn(page, scale, letters, spans)
        sheet.save(original.with_name(f"{number}.jpg"), quality=QUALITY)
        undated = {"title": None, "creationDate": None, "modDate": None}
        sheet.save(original.with_name("copy.pdf"), append=number > 1, resolution=72 * scale, **undated)
        texts.append(names.mask(text).replace("\r", "").strip())
        names_hidden += len(spans)
        has_scans |= _is_scanned(page) if text.strip() else sheet.convert("L").getextrema() != (255, 255)
    text = "\n\n".join(filter(None, texts))
    return Cleaned("pdf", len(document), has_scans or not text, text, names_hidden)


def _opened(original: Path) -> pdfium.PdfDocument:
    try:
        document = pdfium.PdfDocument(original)
    except pdfium.PdfiumError as error:
        raise Unusable("locked" if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD else "damaged") from None
    if len(document) > MAX_PAGES:
        raise Unusable("pages")
    return document


def _also_mirrored(names: Names) -> Names:
    """Many PDFs give the letters of a right-to-left word in the order in which they are drawn."""
    leftward = [name for name in names.names if any(bidirectional(each) in ("R", "AL") for each in name)]
    mirrored = (" ".join(word[::-1] for word in name.split()) for name in leftward)
    return Names((*names.names, *mirrored), names.identifiers)


def _text_of(letters: pdfium.PdfTextPage) -> str:
    """One character for each of PDFium's, so that a place in the text is a place on the page."""
    if letters.count_chars() > MAX_TEXT_LENGTH:
        raise Unusable("text")
    codes = (pdfium.raw.FPDFText_GetUnicode(letters, place) for place in range(letters.count_chars()))
    # PDFium marks a hyphen at the end of a line with 2. A soft hyphen keeps the word whole for `Names`.
    characters = ("\xad" if code == 2 else chr(code) for code in codes)
    return "".join(each if each.isprintable() or each in "\r\n\xad" else " " for each in characters)


def _drawn(page: pdfium.PdfPage, scale: float, letters: pdfium.PdfTextPage, spans: list[Span]) -> Image.Image:
    bitmap = page.render(scale=scale, draw_annots=False, may_draw_forms=False)
    to_pixels = bitmap.get_posconv(page).to_bitmap
    sheet = bitmap.to_pil().convert("RGB")
    pen = ImageDraw.Draw(sheet)
    for start, end in spans:
        for place in range(start, end):
            # The loose box has the line's height, so the bar does not trace the letters.
            left, bottom, right, top = letters.get_charbox(place, loose=True)
            across, down = zip(to_pixels(left, bottom), to_pixels(right, top), strict=True)
            pen.rectangle((min(across) - 2, min(down) - 2, max(across) + 2, max(down) + 2), fill="black")
    return sheet


def _is_scanned(page: pdfium.PdfPage) -> bool:
    bounds = [picture.get_bounds() for picture in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])]
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return covered > SCANNED_SHARE * page.get_width() * page.get_height()
