"""What a reader knows, and what an article adds to it."""

from novinka.novelty.judge import judge
from novinka.novelty.judgement import Finding, Judgement
from novinka.novelty.knowledge import Knowledge
from novinka.novelty.reader import STRANGER, Reader, Readers

__all__ = ["STRANGER", "Finding", "Judgement", "Knowledge", "Reader", "Readers", "judge"]
