"""What an author is told about a file: why it was refused, or what to check before handing it in."""

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from peerassess.assignments.models import Assignment, FileKind, Question
from peerassess.submissions import cleaning, file_limits
from peerassess.submissions.models import Attachment

KINDS = {
    FileKind.DOCUMENTS: _("PDF or Word (.docx)"),
    FileKind.PICTURES: _("pictures (JPEG, PNG, HEIC, WebP, GIF, BMP, TIFF)"),
    FileKind.CODE: _("source and text files, notebooks or a ZIP of them"),
    FileKind.MEDIA: _("video or sound (MP4, WebM, MP3, M4A)"),
    FileKind.OTHER: _("any other file"),
}
REASONS = {
    "unwanted": _("This question takes no attachments."),
    "empty": _("It is empty."),
    "size": _("It is larger than %(megabytes)d MB."),
    "count": _("An answer can have %(files)d files at most. Remove one first."),
    "kept": _(
        "With your earlier versions, you would have more than %(files_kept)d files or %(megabytes_kept)d MB "
        "for this question. Please ask the staff."
    ),
    "kind": _("This question takes %(kinds)s. Save it as one of these."),
    "old word": _(
        "It is in an old Office format, or protected by a password. This question takes %(kinds)s. "
        "Save it as one of these."
    ),
    "macros": _("It is a template, or has macros. Save it as a plain Word document (.docx) or as PDF."),
    "embedded": _(
        "It holds a chart, drawing or embedded object from which we cannot remove your name. Save it as PDF."
    ),
    "locked": _("It is protected by a password. Save it without one."),
    "pages": _("It has more than %(pages)d pages."),
    "pictures": _("It has more than %(pictures)d pictures."),
    "pixels": _("It has a picture of more than %(megapixels)d megapixels. Make that smaller."),
    "unpacked": _("It unpacks to more than %(unpacked)d MB. Leave out data and build folders."),
    "archived": _("It holds more than %(archived)d files. Leave out data and build folders."),
    "depth": _("Its folders are nested more than %(depth)d deep."),
    "compression": _("It is packed in a way that we cannot unpack. Make an ordinary ZIP of it."),
    "text": _("It has more than %(characters)d characters of text."),
    "encoding": _("Its text could not be read. Save it with the encoding UTF-8."),
    "notebook": _("It is not a notebook that Jupyter can open. Open it there, and save it again."),
    "codec": _("Browsers cannot play its picture or sound. Export it as MP4, with H.264 and AAC."),
    "slow": _("It took too long to read. Save a simpler or shorter version."),
    "damaged": _("It is damaged, and could not be read. Save it again."),
}
# These matter only where classmates review the work.
ABOUT_NAMES = {
    "picture": _("A name in a scan or picture cannot be hidden: check that it shows none."),
    "recording": _("We cannot hide a face, a voice, or a name that is said or shown in a recording."),
    "uncleaned": _(
        "We cannot remove your name from this kind of file. Reviewers get it as it is, under a neutral name: "
        "check its contents and its properties."
    ),
    "partly cleaned": _(
        "It holds files from which we cannot remove your name. Reviewers get those as they are."
    ),
}
CAUTIONS = ABOUT_NAMES | {
    "word": _("Readers see it without comments, headers and footers, and with tracked changes accepted."),
    "shapes": _(
        "Shapes that you drew in it are left out, so readers see anything that they cover. Save it as PDF to "
        "keep them."
    ),
    "links": _("One of its links contained your name, so that link no longer leads anywhere."),
    "frames": _(
        "Readers see only the first frame of an animation, or the first page of a picture with several."
    ),
    "left out": _(
        "Some of its files are left out, because we cannot remove your name from them. The preview shows "
        "which."
    ),
    "outputs": _("Some of its outputs are interactive or could not be read, and are left out."),
    "shortened": _("Some of it is too long for the page. Readers find the rest in the download."),
    "hevc": _("Not every browser plays this video (HEVC). To be safe, export it with H.264."),
    "bare pages": _(
        "Readers get its pages without annotations or form entries. Attach it again to keep them."
    ),
}


def why_refused(unusable: cleaning.Unusable, question: Question) -> str:
    reason, *kind = unusable.args
    megabytes = file_limits.megabytes_for(question)
    return REASONS[reason] % {
        "kinds": "; ".join(str(KINDS[FileKind(each)]) for each in megabytes),
        "megabytes": megabytes[kind[0]] if kind else max(megabytes.values(), default=0),
        "files": file_limits.MAX_FILES_AN_ANSWER,
        "files_kept": file_limits.MAX_FILES_KEPT,
        "megabytes_kept": file_limits.megabytes_kept(),
        "pages": cleaning.MAX_PAGES,
        "pictures": cleaning.MAX_PICTURES,
        "megapixels": cleaning.MAX_MEGAPIXELS,
        "unpacked": cleaning.MAX_UNPACKED_MB,
        "archived": cleaning.MAX_ARCHIVED_FILES,
        "depth": cleaning.MAX_FOLDER_DEPTH,
        "characters": cleaning.MAX_TEXT_LENGTH,
    }


def cautions_about(attachment: Attachment, assignment: Assignment) -> list[str]:
    keys = [key for key in CAUTIONS if key in attachment.cautions]
    return [str(CAUTIONS[key]) for key in keys if assignment.is_peer_reviewed or key not in ABOUT_NAMES]


def what_is_accepted(question: Question) -> str:
    megabytes = file_limits.megabytes_for(question)
    by_size: dict[int, list[str]] = {}
    for kind, size in megabytes.items():
        by_size.setdefault(size, []).append(str(KINDS[FileKind(kind)]))
    sentences = [
        gettext("Up to %(size)d MB each: %(kinds)s.") % {"size": size, "kinds": "; ".join(kinds)}
        for size, kinds in by_size.items()
    ]
    if FileKind.DOCUMENTS in megabytes:
        sentences.append(gettext("A PDF may have %d pages.") % cleaning.MAX_PAGES)
    if FileKind.CODE in megabytes:
        facts = {"files": cleaning.MAX_ARCHIVED_FILES, "size": cleaning.MAX_UNPACKED_MB}
        sentences.append(
            gettext("A ZIP may hold %(files)d files and %(size)d MB, apart from .git and the like.") % facts
        )
    return " ".join([*sentences, gettext("%d files at most.") % file_limits.MAX_FILES_AN_ANSWER])
