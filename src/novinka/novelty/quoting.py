"""Whether a sentence makes sense away from its article."""

import re

_LEANS_BACK = re.compile(
    r"\W*(?:He|She|They|It|This|These|That|Those|We|I|But|And|So|However|Moreover|Meanwhile|Accordingly)\b"
)


def is_statement(text: str) -> bool:
    """As against a label, a table's cell, a question or a sentence that was cut off."""
    if not text or text.endswith((":", "?", "...", "…")):
        return False
    return len(text) >= 40 or len(text.encode()) >= (40 if is_heading(text) else 20)


def is_heading(text: str) -> bool:
    """Or a caption: a line with no closing punctuation."""
    return text[-1].isalnum()


def leans_back(text: str) -> bool:
    """Whether it opens by pointing at the sentence before it. The cues are English."""
    return bool(_LEANS_BACK.match(text))
