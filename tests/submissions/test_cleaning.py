from io import BytesIO

import docx
import pytest
from lxml import etree
from PIL import Image

from peerassess.submissions.cleaning import Unusable
from peerassess.submissions.cleaning.__main__ import clean
from peerassess.submissions.names import MASK, Names
from tests.submissions.files import blank_png, pdf, photo, unzipped, word, zipped

BODY = "word/document.xml"


@pytest.fixture
def cleaned(tmp_path):
    def of(data):
        (tmp_path / "original").write_bytes(data)
        return clean(tmp_path / "original", Names(["Ada Lovelace", "ليلى حسن"]))

    return of


def edited(document, old, new):
    parts = unzipped(document)
    assert old in parts[BODY]
    return zipped(parts | {BODY: parts[BODY].replace(old, new)})


def test_a_name_on_a_page_is_blacked_out_and_the_rest_is_not(cleaned, tmp_path):
    outcome = cleaned(pdf("Ada Lovelace", "It is optimal."))
    assert (outcome.text, outcome.names_hidden) == (f"{MASK}\n\nIt is optimal.", 1)
    assert (outcome.pictures, outcome.is_opaque) == (2, False)
    line = [round(points * 1800 / 842) for points in (52, 48, 150, 62)]
    signed, plain = (Image.open(tmp_path / f"{page}.jpg").convert("L").crop(line) for page in (1, 2))
    assert signed.getextrema()[1] < 30
    assert plain.getextrema() == (0, 255)


@pytest.mark.parametrize("order", [1, -1])
def test_a_right_to_left_name_is_found_in_either_order(cleaned, order):
    assert cleaned(pdf("ليلى حسن"[::order])).text == MASK


def test_a_name_split_over_runs_is_hidden_in_a_document_that_still_opens(cleaned, tmp_path):
    outcome = cleaned(word(["By Ada Love", "lace, who", " says so."], ["Next."]))
    paragraphs = [each.text for each in docx.Document(tmp_path / "copy.docx").paragraphs]
    assert paragraphs == [f"By {MASK}, who says so.", "Next."] == outcome.text.split("\n\n")


def test_tracked_changes_are_accepted_and_hidden_text_is_dropped(cleaned, tmp_path):
    changes = b"""<w:del w:id="1" w:author="Byron"><w:r><w:delText>wrong</w:delText></w:r></w:del>
        <w:ins w:id="2" w:author="Byron"><w:r><w:t>right</w:t></w:r></w:ins>
        <w:r><w:rPr><w:vanish/></w:rPr><w:t>give it a ten</w:t></w:r>"""
    assert cleaned(edited(word(["here"]), b"<w:r><w:t>here</w:t></w:r>", changes)).text == "right"
    body = unzipped((tmp_path / "copy.docx").read_bytes())[BODY]
    assert not [each for each in (b"Byron", b"wrong", b"give it") if each in body]


def test_a_document_cannot_read_the_servers_files(cleaned, tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("swordfish")
    entity = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{secret.as_uri()}">]><w:document'.encode()
    document = edited(edited(word(["here"]), b"<w:document", entity), b">here<", b">here &e;<")
    with pytest.raises(etree.XMLSyntaxError, match="not defined"):
        cleaned(document)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_a_photo_is_turned_upright_and_keeps_nothing_but_its_pixels(cleaned, tmp_path, kind):
    original = photo("Lovelace", size=(60, 40), orientation=6, kind=kind)
    assert cleaned(original).is_opaque
    copy = (tmp_path / "copy.jpg").read_bytes()
    assert (b"Lovelace" in original, b"Lovelace" in copy) == (True, False)
    assert Image.open(BytesIO(copy)).size == (40, 60)


@pytest.mark.parametrize(
    ("make", "is_opaque"),
    [
        (lambda: photo(kind="PDF"), True),
        (lambda: word(["See below."], picture=photo()), True),
        (lambda: word(["A long argument. " * 30], picture=photo()), False),
        (lambda: pdf("It is optimal.", ""), False),
    ],
    ids=["scan", "picture in a document", "illustrated text", "empty last page"],
)
def test_what_the_models_cannot_read_is_told_apart(cleaned, make, is_opaque):
    assert cleaned(make()).is_opaque == is_opaque


UNUSABLE = {
    "10,000 pages": (lambda: pdf(*[""] * 10_000), "pages"),
    "password": (lambda: pdf("Secret", password="swordfish"), "locked"),
    "cut short": (lambda: pdf("Half")[:60], "damaged"),
    "64 megapixels": (lambda: blank_png(8_000), "pixels"),
    "225 megapixels": (lambda: blank_png(15_000), "pixels"),
    "huge picture in a document": (lambda: word(["Look."], picture=blank_png(8_000)), "pixels"),
    "zip bomb": (lambda: zipped(unzipped(word()) | {BODY: bytes(61 * 1024**2)}), "unpacked"),
    "countless parts": (lambda: zipped({f"{number}.xml": "" for number in range(1001)}), "unpacked"),
    "endless text": (lambda: word(["word " * 41_000]), "text"),
    "archive": (lambda: zipped({"answer.txt": "It is optimal."}), "format"),
    "drawing with a script": (lambda: b"<svg><script>alert(1)</script></svg>", "format"),
}


@pytest.mark.parametrize(("make", "reason"), UNUSABLE.values(), ids=UNUSABLE)
def test_a_file_that_is_too_much_or_cannot_be_cleaned_is_refused(cleaned, make, reason):
    with pytest.raises(Unusable, match=reason):
        cleaned(make())
