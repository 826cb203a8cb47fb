"""Spreading activation through the graph of articles and their topics."""

import numpy as np

from novinka.arrays import Array

ACTIVATION, LEAST_PACKET, DEPTH = 1000.0, 0.1, 6
EDGES_PER_TOPIC = 200  # with many more, every packet that a topic sends would be too small


def spread(edges: Array, start: int) -> tuple[Array, Array]:
    """The activation of each article and of each topic. `edges` is (articles, topics), with 0 for no edge.

    A packet divides among all its node's edges, and the part that would re-enter its own path is lost.
    """
    from scipy.sparse import coo_array

    articles, nodes = len(edges), sum(edges.shape)
    rows, topics = _strongest(edges, start)
    sources, targets = np.append(rows, articles + topics), np.append(articles + topics, rows)
    weights = np.tile(edges[rows, topics], 2)
    shares = coo_array((weights / np.bincount(sources, weights)[sources], (sources, targets)), (nodes, nodes)).tocsr()
    largest = shares.max(axis=1).toarray().ravel()

    activation, paths, packets = np.zeros(nodes), np.array([[start]]), np.array([ACTIVATION])
    for _ in range(DEPTH):
        going = packets * largest[paths[:, -1]] >= LEAST_PACKET
        paths, packets = paths[going], packets[going]
        steps = shares[paths[:, -1]].tocoo()
        sent = packets[steps.row] * steps.data
        kept = np.flatnonzero(sent >= LEAST_PACKET)
        kept = kept[(paths[steps.row[kept]] != steps.col[kept, None]).all(axis=1)]
        paths, packets = np.column_stack((paths[steps.row[kept]], steps.col[kept])), sent[kept]
        activation += np.bincount(paths[:, -1], packets, nodes)
    return activation[:articles], activation[articles:]


def _strongest(edges: Array, start: int) -> tuple[Array, Array]:
    """The article and the topic of each topic's strongest edges, and of all the start's."""
    rows, topics = edges.nonzero()
    order = np.lexsort((-edges[rows, topics], topics))
    rows, topics = rows[order], topics[order]
    kept = (np.arange(len(rows)) - topics.searchsorted(topics) < EDGES_PER_TOPIC) | (rows == start)
    return rows[kept], topics[kept]
