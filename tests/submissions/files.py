"""Files such as students attach, with their maker's name wherever a program would put it."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import docx
from PIL import ExifTags, Image
from pypdf import PdfWriter
from pypdf.annotations import Text
from pypdf.generic import ContentStream, DictionaryObject, NameObject


def pdf(*pages, author="", password=None):
    """One line of text on each page, near its top left corner."""
    writer = PdfWriter()
    font = _dictionary(
        Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica")
    )
    for text in pages:
        page = writer.add_blank_page(595, 842)
        if text:
            page[NameObject("/Resources")] = _dictionary(Font=_dictionary(F1=font))
            content = ContentStream(None, writer)
            drawn = f"({text}) Tj"
            if not text.isascii():  # The font lacks its letters, so a stand-in is drawn.
                drawn = f"/Span <</ActualText <FEFF{text.encode('utf-16-be').hex()}>>> BDC (xxxx) Tj EMC"
            content.set_data(f"BT /F1 18 Tf 50 780 Td {drawn} ET".encode())
            page.replace_contents(content)
    if author:
        writer.add_metadata({"/Author": author})
        writer.xmp_metadata = f"<x:xmpmeta xmlns:x='adobe:ns:meta/'>{author}</x:xmpmeta>".encode()
        writer.add_annotation(0, Text(rect=(50, 50, 90, 90), text=f"Note by {author}"))
        writer.add_attachment("notes.txt", author.encode())
    if password:
        writer.encrypt(password)
    return _written(writer.write)


def word(*paragraphs, author="", picture=None):
    """Each paragraph is a list of runs."""
    document = docx.Document()
    for runs in paragraphs:
        paragraph = document.add_paragraph()
        for run in runs:
            paragraph.add_run(run)
    if author:
        document.core_properties.author = document.core_properties.last_modified_by = author
        document.sections[0].header.paragraphs[0].text = author
        document.add_comment(document.paragraphs[0].runs, text="Check this.", author=author)
    if picture:
        document.add_picture(BytesIO(picture))
    return _written(document.save)


def photo(author="", size=(60, 40), orientation=1, kind="JPEG"):
    exif = Image.Exif()
    exif[ExifTags.Base.Artist], exif[ExifTags.Base.Orientation] = author, orientation
    return _written(lambda file: Image.new("RGB", size, "grey").save(file, kind, exif=exif, comment=author))


def blank_png(side):
    return _written(lambda file: Image.new("1", (side, side)).save(file, "PNG"))


def zipped(parts):
    def write(file):
        with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            for name, data in parts.items():
                archive.writestr(name, data)

    return _written(write)


def unzipped(data):
    with ZipFile(BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _dictionary(**entries):
    return DictionaryObject({NameObject(f"/{name}"): value for name, value in entries.items()})


def _written(write):
    file = BytesIO()
    write(file)
    return file.getvalue()
