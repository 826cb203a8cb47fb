"""A query as a truth table, and its disjunctive normal form."""

from functools import reduce
from operator import and_, or_

import numpy as np

from novinka.arrays import Array
from novinka.search.query import Leaf, leaves
from novinka.search.syntax import And, Node, Not, Or, Phrase

MAX_OPERANDS = 12  # the table has a row for each of their patterns


def operands_of(tree: Node) -> list[Leaf]:
    return list(dict.fromkeys(leaf for leaf, _ in leaves(tree)))


def truth_table(tree: Node, operands: list[Leaf], all_words: bool) -> Array:
    """Whether the tree holds for each pattern of its operands. The first operand is a pattern's highest bit."""
    patterns = np.arange(1 << len(operands))
    bits: dict[Node, int] = {operand: bit for bit, operand in enumerate(reversed(operands))}

    def holds(node: Node) -> Array:
        if isinstance(node, Not):
            return ~holds(node.operand)
        if isinstance(node, And | Or):
            every = isinstance(node, And) or (node.loose and all_words)
            return reduce(and_ if every else or_, map(holds, node.operands), np.full(len(patterns), every))
        return (patterns >> bits[node] & 1).astype(bool)

    return holds(tree)


def normal_form(tree: Node, all_words: bool) -> list[str] | None:
    """The conjunctions of which a doc must meet one, each naming every operand. None if there are too many operands."""
    operands = operands_of(tree)
    if len(operands) > MAX_OPERANDS:
        return None
    names = [written(operand) for operand in operands]
    patterns = (f"{pattern:0{len(names)}b}" for pattern in np.flatnonzero(truth_table(tree, operands, all_words))[::-1])
    return [
        " AND ".join(name if bit == "1" else f"NOT {name}" for name, bit in zip(names, pattern, strict=True))
        for pattern in patterns
    ]


def written(leaf: Leaf) -> str:
    """As it would be typed."""
    field = "title:" * leaf.in_title if isinstance(leaf, Phrase) else f"{leaf.field}:"
    return field + (leaf.text if len(leaf.text.split()) == 1 else f'"{leaf.text}"')
