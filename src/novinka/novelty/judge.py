"""Judging docs against what someone knows."""

import sys

import numpy as np

from novinka.arrays import Array
from novinka.corpus import Corpus, Texts
from novinka.novelty.background import EDITION, NOT_A_REPEAT, READ, SAME_STORY, VERSION, backgrounds
from novinka.novelty.compare import compare
from novinka.novelty.furniture import OPENING, dateline_words
from novinka.novelty.judgement import Judgement
from novinka.novelty.knowledge import Knowledge

SAME_STORY_WORDS = 0.3  # with this share of its words in known sentences, a doc's story is known
BRIEF = 8  # sentences
BRIEF_WORDS = 12_000  # of a doc, and of its background: room for three of the longest news reports
ANY_EDIT_IS_NEWS = READ | EDITION | NOT_A_REPEAT

_NO_DATELINES = (0,) * OPENING


def judge(
    corpus: Corpus, story_of: Array, docs: Array, knowledge: Knowledge, *, brief: bool = False
) -> list[Judgement]:
    """Each doc on its own against the knowledge. `story_of` gives every doc's story.

    `brief` is for lists, which show a verdict and a few sentences: it reads only the opening of a doc that is far from
    being a version of a known one, so that doc's score and new sentences are its opening's. Past
    BRIEF_WORDS it knows only exact copies, so a very long doc may be shown although it only retells.
    """
    if not len(docs):
        return []
    docs, texts = np.asarray(docs, np.int64), corpus.texts
    known = backgrounds(corpus, story_of, docs, knowledge)
    numbers, ties, bounds = docs.tolist(), known.ties.tolist(), known.bounds.tolist()
    judged: dict[int, Judgement] = {}
    most = BRIEF_WORDS if brief else sys.maxsize
    # A skimmed doc that proves to be mostly known waits for a second round, and is then read with care.
    while waiting := [i for i in range(len(docs)) if i not in judged]:
        cases: list[int] = []
        skimmed = set()
        for i in waiting:
            sentences, datelines = texts.sentences(numbers[i]), _NO_DATELINES
            if brief and not ties[i] & (VERSION | READ) and (len(sentences) > BRIEF or not ties[i]):
                sentences = sentences[:BRIEF]
                skimmed.add(i)
            elif bounds[i] < bounds[i + 1]:
                datelines = _datelines(texts, sentences)
            cases += sentences.start, sentences.stop, bounds[i], bounds[i + 1], ties[i] & ANY_EDIT_IS_NEWS, *datelines
        compared = compare(corpus, np.array(cases).reshape(len(waiting), -1), known.sentences, most)
        for i, found in zip(waiting, compared, strict=True):
            mostly_known = found.familiar >= SAME_STORY_WORDS
            if not (mostly_known and i in skimmed):
                same_story = ties[i] & READ or (found.overlaps and (ties[i] & (SAME_STORY | EDITION) or mostly_known))
                revises = known.read.get(i, numbers[i]) < numbers[i]
                judged[i] = Judgement(texts, numbers[i], found, bool(same_story), revises, not ties[i] & NOT_A_REPEAT)
        brief = False
    return [judged[i] for i in range(len(docs))]


def _datelines(texts: Texts, sentences: range) -> tuple[int, ...]:
    """How many words of each opening sentence are a dateline."""
    return (*[dateline_words(texts.sentence(s)) for s in sentences[:OPENING]], *_NO_DATELINES[len(sentences) :])
