"""A Word document's copy is a new package, with only the parts that are known to be safe.

Properties, comments, headers, footers and settings stay behind, and tracked changes are accepted.
"""

from collections import defaultdict
from pathlib import Path
from zipfile import ZipFile

from docx.opc.constants import CONTENT_TYPE
from docx.opc.constants import RELATIONSHIP_TYPE as LINK
from docx.opc.package import OpcPackage
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml.ns import nsmap, qn
from lxml import etree

from peerassess.submissions.cleaning import MAX_PAGES, MAX_UNPACKED_MB, Cleaned, Unusable
from peerassess.submissions.cleaning.pictures import redrawn
from peerassess.submissions.names import MASK, Names

MAX_PARTS = 1000
# With less text than this for each picture, the answer is probably in the pictures.
TEXT_BESIDE_A_PICTURE = 300
KEPT_PARTS = {LINK.STYLES, LINK.NUMBERING, LINK.THEME, LINK.FOOTNOTES, LINK.ENDNOTES}
REMOVED = """bookmarkEnd bookmarkStart cellDel cellIns cellMerge commentRangeEnd commentRangeStart
    commentReference customXmlPr del extLst Fallback fldChar fldData footerReference headerReference
    hlinkClick hlinkHover instrText moveFrom permEnd permStart printerSettings rsid sdtPr smartTagPr
    tblCaption tblDescription"""
UNWRAPPED = "customXml fldSimple hyperlink ins moveTo smartTag"
# Word fills these with file paths, and with a packed second copy of a shape.
BLANKED_ATTRIBUTES = {"alt", "descr", "gfxdata", "title", "href"}


def clean_docx(original: Path, names: Names) -> Cleaned:
    copier = _Copier(names)
    package = OpcPackage()
    package.relate_to(copier.copied(_main_part(original)), LINK.OFFICE_DOCUMENT)
    package.save(str(original.with_name("copy.docx")))
    for number, picture in enumerate(copier.pictures.values(), 1):
        original.with_name(f"{number}.jpg").write_bytes(picture.blob)
    text = "\n\n".join(filter(str.strip, copier.paragraphs))
    is_opaque = not text or len(text) < TEXT_BESIDE_A_PICTURE * len(copier.pictures)
    return Cleaned("docx", len(copier.pictures), is_opaque, text, copier.names_hidden)


def _main_part(original: Path) -> Part:
    with ZipFile(original) as archive:
        entries = archive.infolist()
    if len(entries) > MAX_PARTS or sum(entry.file_size for entry in entries) > MAX_UNPACKED_MB * 1024**2:
        raise Unusable("unpacked")
    try:
        part = OpcPackage.open(str(original)).main_document_part
    except KeyError:
        raise Unusable("format") from None
    if part.content_type != CONTENT_TYPE.WML_DOCUMENT_MAIN:
        raise Unusable("format")
    return part


class _Copier:
    def __init__(self, names: Names) -> None:
        self.names = names
        self.names_hidden = 0
        self.paragraphs: list[str] = []
        self.pictures: dict[str, Part] = {}

    def copied(self, part: Part) -> Part:
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        root = etree.fromstring(part.blob, parser)
        _strip(root)
        self._mask(root)
        blob = etree.tostring(root, encoding="UTF-8", standalone=True)
        copy = Part(part.partname, part.content_type, blob)
        for link in part.rels.values():
            if link.reltype in KEPT_PARTS and not link.is_external:
                copy.load_rel(link.reltype, self.copied(link.target_part), link.rId)
        for link_id in filter(None, root.xpath("//@r:*", namespaces=nsmap)):
            link = part.rels[link_id]
            if link.reltype != LINK.IMAGE or link.is_external:
                raise Unusable("embedded")
            copy.load_rel(LINK.IMAGE, self._picture(link.target_part), link_id)
        return copy

    def _picture(self, part: Part) -> Part:
        if part.partname not in self.pictures:
            if len(self.pictures) == MAX_PAGES:
                raise Unusable("pages")
            name = PackURI(f"/word/media/image{len(self.pictures) + 1}.jpg")
            self.pictures[part.partname] = Part(name, CONTENT_TYPE.JPEG, redrawn(part.blob, "embedded"))
        return self.pictures[part.partname]

    def _mask(self, root: etree._Element) -> None:
        """Paragraph by paragraph, since Word splits a name over several runs as it pleases."""
        paragraphs = defaultdict(list)
        for piece in root.iter("{*}t", qn("w:tab"), qn("w:br")):
            paragraphs[next(piece.iterancestors("{*}p"), None)].append(piece)
        for pieces in paragraphs.values():
            texts = [piece.text or "" if piece.tag.endswith("}t") else " " for piece in pieces]
            letters = list("".join(texts))
            for start, end in self.names.spans("".join(texts)):
                letters[start:end] = [MASK, *[""] * (end - start - 1)]
                self.names_hidden += 1
            self.paragraphs.append("".join(letters))
            place = 0
            for piece, text in zip(pieces, texts, strict=True):
                masked = "".join(letters[place : place + len(text)])
                if masked != text and piece.tag.endswith("}t"):
                    piece.text = masked
                    piece.set(qn("xml:space"), "preserve")
                place += len(text)
        for style_name in root.iter(qn("w:name")):
            style_name.set(qn("w:val"), self.names.mask(style_name.get(qn("w:val"), "")))


def _strip(root: etree._Element) -> None:
    for unseen in root.xpath("//w:tr[w:trPr/w:del] | //w:r[w:rPr/w:vanish[not(@w:val)]]", namespaces=nsmap):
        unseen.getparent().remove(unseen)
    etree.strip_elements(root, *(f"{{*}}{name}" for name in REMOVED.split()))
    etree.strip_tags(root, *(f"{{*}}{name}" for name in UNWRAPPED.split()))
    # What still has an author is the record of a change of format, or of a move.
    for change in root.xpath("//*[@w:author] | //w:*[contains(local-name(), 'RangeEnd')]", namespaces=nsmap):
        change.getparent().remove(change)
    for element in root.iter(etree.Element):
        for attribute in list(element.attrib):
            name = etree.QName(attribute).localname
            if name.startswith("rsid") or name in BLANKED_ATTRIBUTES:
                del element.attrib[attribute]
            elif attribute == "name" and not element.tag.endswith("}gd"):
                element.set("name", "")
