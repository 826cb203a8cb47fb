"""Boosted trees as flat arrays. Serving them needs no LightGBM, and tells which signals moved each score."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from novinka.arrays import Array, Column, Columns, kernel

# A row goes to node `low` if its feature is at most the threshold, and else to `low + 1`. A leaf has no feature: -1.
NODE = np.dtype([("threshold", np.float64), ("value", np.float64), ("feature", np.int32), ("low", np.int32)])


class Forest(Columns):
    def __init__(self, model: Mapping[str, Array] | None = None) -> None:
        self.nodes = Column(NODE, np.zeros(0, NODE), mutable=True)
        self.roots = Column(np.int32, mutable=True)
        if model:
            self.install(model)

    def __len__(self) -> int:
        return len(self.roots)

    def install(self, model: Mapping[str, Array]) -> None:
        self.nodes.adopt(model["nodes"].copy())
        self.roots.adopt(model["roots"].copy())

    def model(self) -> dict[str, Array]:
        return {"nodes": self.nodes.array.copy(), "roots": self.roots.array.copy()}

    def reads(self, feature: int) -> bool:
        return feature in self.nodes.array["feature"]

    def effects(self, features: Array) -> Array:
        """What the splits on each feature add to each row's score. A row's sum is its score, up to a constant."""
        return _descend(self.nodes.array, self.roots.array, np.ascontiguousarray(features, np.float32))


def flattened(dump: Mapping[str, Any]) -> dict[str, Array]:
    """The model of a Forest, from LightGBM's `dump_model()`."""
    waiting = [tree["tree_structure"] for tree in dump["tree_info"]]
    nodes: list[tuple[float, float, int, int]] = []
    roots = []
    for root in waiting:
        roots.append(len(nodes))
        tree = [root]
        for node in tree:  # which grows as its nodes' children are met
            if "leaf_value" in node:
                nodes.append((0, node["leaf_value"], -1, 0))
            else:
                nodes.append((node["threshold"], node["internal_value"], node["split_feature"], roots[-1] + len(tree)))
                tree += node["left_child"], node["right_child"]
    return {"nodes": np.array(nodes, NODE), "roots": np.array(roots, np.int32)}


@kernel
def _descend(nodes: Array, roots: Array, features: Array) -> Array:
    effects = np.zeros(features.shape, np.float32)
    rows, places = np.empty(len(features), np.uint32), np.empty(len(features), np.uint32)
    for root in roots:
        going = len(features) if nodes[root].feature >= 0 else 0
        for i in range(going):
            rows[i], places[i] = i, root
        while going:  # all rows go down a level together, which the CPU can overlap
            count, going = going, 0
            for i in range(count):
                row, node = rows[i], nodes[places[i]]
                feature = np.uint32(node.feature)
                child = np.uint32(node.low + (features[row, feature] > node.threshold))
                effects[row, feature] += nodes[child].value - node.value
                rows[going], places[going] = row, child
                going += nodes[child].feature >= 0
    return effects
