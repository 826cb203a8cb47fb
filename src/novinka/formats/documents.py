"""Text files and web pages: one article each."""

import re
import warnings
from pathlib import Path
from typing import Any

from novinka.errors import InputError
from novinka.formats import limits
from novinka.formats.rows import BadRow, Row, Rows
from novinka.formats.streams import Stream, joined, text_encoding, text_fault

TEXT_SUFFIXES = (".txt", ".text", ".md")
PAGE_SUFFIXES = (".html", ".htm", ".xhtml")

_MAX_HEADLINE = 300
_PAGE = re.compile(r"\s*(?:<[?!][^>]*>\s*)*?<(?:!doctype html|html|head|body|article)\b", re.IGNORECASE)


def suffix(name: str) -> str:
    return Path(name.lower().removesuffix(".gz")).suffix


def is_page(name: str, head: str) -> bool:
    return suffix(name) in PAGE_SUFFIXES or bool(_PAGE.match(head))


def document_id(folder: Path, file: Path) -> str:
    """The folder's name is a part of it, or monday/1.txt would be revised by tuesday/1.txt."""
    return (folder.resolve().name / file.relative_to(folder)).as_posix()


def folder_rows(folder: Path) -> Rows:
    files = [
        file
        for file in sorted(folder.rglob("*"))
        if suffix(file.name) in TEXT_SUFFIXES + PAGE_SUFFIXES
        and not any(part.startswith(".") for part in file.relative_to(folder).parts)
        and file.is_file()
    ]
    if not files:
        kinds = ", ".join(TEXT_SUFFIXES + PAGE_SUFFIXES)
        raise InputError(f"{folder}: holds no text or HTML files ({kinds}); name any other file by itself")
    for file in files:
        try:
            with file.open("rb") as opened:
                stream = Stream.unpacked(str(file), opened)
                yield document_row(stream, text_encoding(stream), document_id(folder, file))
        except OSError as error:
            yield BadRow(str(file), error.strerror or str(error))
        except InputError as error:
            yield BadRow(str(file), str(error).removeprefix(f"{file}: "))


def document_row(stream: Stream, encoding: str, id: str) -> Row:
    text = joined(stream.lines(encoding, limits.MAX_ROW), limits.MAX_ROW)
    if fault := stream.damage or text_fault(text, limits.MAX_ROW):
        raise InputError(f"{stream.name}: {fault}")
    cells = page_cells(text) if is_page(stream.name, text) else _plain(text)
    if not cells.get("text"):
        raise InputError(f"{stream.name}: holds no article text")
    return Row(stream.name, {"id": id, **cells})


def _plain(text: str) -> dict[str, Any]:
    text = text.replace("\r\n", "\n").replace("\r", "\n").strip()
    first, _, rest = text.partition("\n")
    if rest and len(first) <= _MAX_HEADLINE:
        return {"title": re.sub(r"^#+\s+", "", first).strip(), "text": rest.strip()}
    return {"text": text}


def page_cells(html: str) -> dict[str, Any]:
    """The article on a web page; nothing if there is none."""
    with warnings.catch_warnings(action="ignore"):  # about its downloader, which we do not use
        import trafilatura

    page = trafilatura.bare_extraction(
        html,
        fast=True,
        with_metadata=True,
        include_comments=False,
        # The extensive search would take any year in the page's footer for its date.
        date_extraction_params={
            "original_date": True,
            "extensive_search": False,
            "outputformat": "%Y-%m-%dT%H:%M:%S%z",
        },
    )
    if not isinstance(page, trafilatura.settings.Document):
        return {}
    title = page.title or ""
    return {
        "title": title,
        "text": (page.text or "").removeprefix(f"{title}\n"),
        "url": page.url,
        "source": page.sitename or page.hostname,
        "published": page.date,
    }
