"""The parts of a page that are not news: bylines, datelines, credits and appeals. The cues are English.

Whatever an outlet repeats under many articles, in any language, is found by `corpus.boilerplate` instead.
"""

import re

LONGEST = 300  # characters

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_DATE = rf"(?:{_MONTH} ?\d\d?(?:\w\w)?|\d\d?(?:\w\w)? {_MONTH})(?:[,/ ]{{1,2}}\d{{4}})?"
_NAME = r"[A-Z][\w.'’-]*+"
_PLACE = rf"{_NAME}(?:,? {_NAME}){{0,3}}"
_AGENCY = r"\( ?[A-Z][\w .'’/-]{1,30}\)"
_DASH = r"(?:[–—]|--?\s)"

# "LONDON — ", "Oslo, May 3 (Reuters) - ", "(AP) "
_DATELINE = re.compile(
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
_OPENING = re.compile(
    r"(?:also read|read (?:also|more|next|the full)|continue reading|see also|click here|subscribe\b"
    r"|sign up (?:for|to|now)|follow us|share (?:this|on)|join our|download our|support our"
    r"|copyright (?:©|\(c\)|\d)|the post .* appeared first"
    r"|(?:additional )?(?:reporting|editing|writing|written|reported|edited|compiled|photos?|pi[cx]s?|pictures?) by"
    r"|(?:the|this) writer(?: is| was| can| works|,|s are)|the author is"
    r"|this (?:article|story) (?:was|first|appear)"
    r"|(?:the )?views (?:and opinions )?expressed"
    r"|(?:last updated|published|updated|posted)(?: on| at)?:? \S*\s?\d"
    r"|(?:sources?|photos?|pic|image|video|tags|related|courtesy|credit|watch|e-?mail) ?:|https?://\S+$)",
    re.IGNORECASE,
)
_ANYWHERE = re.compile(
    r"all rights reserved|our (?:\w+ )?newsletter|(?:can|could|may) be (?:reached|contacted) (?:at|via|on) \S*@"
    r"|(?:pic|photo|image) (?:courtesy|credit)|contributed to this (?:report|story)|pic\.twitter\.com"
)
_ANYWHERE_HINTS = ("reserved", "newsletter", "@", "courtesy", "credit", "contributed", "twitter")


def dateline_length(sentence: str) -> int:
    """How many characters at its start only say where, when and by whom it was filed."""
    found = _DATELINE.match(sentence, 0, LONGEST)
    return found.end() if found else 0


def is_furniture(sentence: str) -> bool:
    if len(sentence) > LONGEST:
        return False
    if sentence[0] == "©" or _OPENING.match(sentence.lstrip("(*[–—- ")):
        return True
    if len(sentence) < 100 and _WHOLE_LINE.fullmatch(sentence.rstrip(".: ")):
        return True
    lower = sentence.lower()
    return any(map(lower.__contains__, _ANYWHERE_HINTS)) and bool(_ANYWHERE.search(lower))
