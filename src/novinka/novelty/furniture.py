"""The parts of a page that are not news: bylines, datelines, credits and appeals. The cues are English.

Whatever an outlet repeats under many articles, in any language, is found by `corpus.boilerplate` instead.
"""

import re

LONGEST = 300  # characters
OPENING = 4  # sentences, the title included, that may carry a dateline

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_DATE = rf"(?:{_MONTH} ?\d\d?(?:\w\w)?|\d\d?(?:\w\w)? {_MONTH})(?:[,/ ]{{1,2}}\d{{4}})?"
_NAME = r"[A-Z][\w.'’-]*+"
_PLACE = rf"{_NAME}(?:,? {_NAME}){{0,3}}"
_AGENCY = r"\( ?[A-Z][\w .'’/-]{1,30}\)"
_DASH = r"(?:[–—]|--?\s)"

# "LONDON — ", "Oslo, May 3 (Reuters) - ", "(AP) "
_DATELINE = re.compile(
    r"(?=[^(–—:-]{0,80}+[(–—:-])"  # a quick look ahead rules out most sentences
    rf"(?:(?:{_PLACE},? ?)?(?:{_DATE},? ?)?{_AGENCY} ?(?:{_DASH}|[-:;])"
    rf"|{_PLACE}, {_DATE} ?(?:{_DASH}|:)"
    rf"|[A-Z]{{4,}}(?:,? {_NAME}){{0,3}} ?{_DASH}"
    rf"|(?:[A-Z]{{4,}} )*{_AGENCY}(?= [A-Z]))\s*(?=\S)"
)
_WHOLE_LINE = re.compile(
    rf"(?:By|BY|by) {_NAME}(?:,? (?:{_NAME}|and|in|for|at|de|van|von|the)){{0,12}}(?: ?[|,–—-] ?{_DATE})?"
    rf"|(?:{_PLACE},? )?{_DATE}(?: {_AGENCY})?"
    rf"|(?:{_PLACE} )?{_AGENCY}|[–—-]+ ?{_PLACE}"
    r"|(?i:reuters|afp|ap|agencies|ends|advertisement|sponsored|share|comments?|related(?: \w+)?|staff \w+)"
)
_OPENING = re.compile(  # in lower case, as is the next
    r"©|[(*\[–— -]*+"
    r"(?:also read|read (?:also|more|next|the full)|continue reading|see also|click here|subscribe\b"
    r"|sign up (?:for|to|now)|follow us|share (?:this|on)|join our|download our|support our"
    r"|copyright (?:©|\(c\)|\d)|the post .* appeared first"
    r"|(?:additional )?(?:reporting|editing|writing|written|reported|edited|compiled|photos?|pi[cx]s?|pictures?) by"
    r"|(?:the|this) writer(?: is| was| can| works|,|s are)|the author is"
    r"|this (?:article|story) (?:was|first|appear)"
    r"|(?:the )?views (?:and opinions )?expressed"
    r"|(?:last updated|published|updated|posted)(?: on| at)?:? \S*\s?\d"
    r"|(?:sources?|photos?|pic|image|video|tags|related|courtesy|credit|watch|e-?mail) ?:|https?://\S+$)"
)
# Each pattern is tried only if the sentence has the word before it.
_ANYWHERE = {
    "reserved": "all rights reserved",
    "newsletter": r"our (?:\w+ )?newsletter",
    "@": r"(?:can|could|may) be (?:reached|contacted) (?:at|via|on) \S*@",
    "courtesy": "(?:pic|photo|image) courtesy",
    "credit": "(?:pic|photo|image) credit",
    "contributed": "contributed to this (?:report|story)",
    "twitter": r"pic\.twitter\.com",
}
_WORD = re.compile(r"\w+(?:[.'’]\w+)*")


def dateline_length(sentence: str) -> int:
    """How many characters at its start only say where, when and by whom it was filed."""
    found = _DATELINE.match(sentence, 0, LONGEST)
    return found.end() if found else 0


def dateline_words(sentence: str) -> int:
    length = dateline_length(sentence)
    return length and len(_WORD.findall(sentence, 0, length))


def is_furniture(sentence: str) -> bool:
    if len(sentence) > LONGEST:
        return False
    lower = sentence.lower()
    if _OPENING.match(lower) or (len(sentence) < 100 and _WHOLE_LINE.fullmatch(sentence.rstrip(".: "))):
        return True
    for word, pattern in _ANYWHERE.items():  # noqa: SIM110 (a generator would cost more than the search)
        if word in lower and re.search(pattern, lower):
            return True
    return False
