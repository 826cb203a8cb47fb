"""Whether a sentence makes sense away from its article."""

import re

from novinka.corpus.texts import Texts
from novinka.novelty.furniture import OPENING, dateline_length, is_furniture

# How fit a sentence is to quote: no news at all; news, but no statement; one that needs its article; one that does not.
FURNITURE, FRAGMENT, DEPENDENT, STANDALONE = range(1, 5)
GRADES = 8
LEAD_WITHIN = 6  # sentences

_LEANS_BACK = re.compile(
    r"\W*(?:He|She|They|It|This|These|That|Those|We|I|But|And|So|However|Moreover|Meanwhile|Accordingly)\b"
)


def appraise(sentence: str, place: int) -> int:
    """Its grade, plus GRADES for each character of its dateline. `place` is the sentence's in its doc."""
    if not sentence or is_furniture(sentence):
        return FURNITURE
    dateline = dateline_length(sentence) if place < OPENING else 0
    news = sentence[dateline:]
    grade = FRAGMENT if not is_statement(news) else DEPENDENT if is_heading(news) or leans_back(news) else STANDALONE
    return grade + GRADES * dateline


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


def lead_of(texts: Texts, doc: int) -> str:
    """What a card shows of a doc. A caption or a subheading is taken only for want of a sentence."""
    opening = (texts.sentence(number) for number in texts.sentences(doc)[:LEAD_WITHIN] if not texts.flags.array[number])
    lead = ""
    for text in opening:
        if is_statement(text) and not is_furniture(text):
            if not is_heading(text):
                return text[dateline_length(text) :]
            lead = lead or text
    return lead
