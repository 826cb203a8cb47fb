"""Scoring a run of 1,000 queries by 1,000 results beside pytrec_eval and cwl-eval, and agreeing with trec_eval."""

import contextlib
import csv
import io
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pytrec_eval
from cwl import cwl_eval

from benchmarks.common import Figure, seconds
from novinka import metrics

QUERIES, RESULTS, JUDGED = 1_000, 1_000, 100
ROUNDING = 5.1e-5  # trec_eval and cwl-eval print four decimals
TREC_MEASURES = {"AP": "map", "P@10": "P_10", "nDCG@10": "ndcg_cut_10", "RR": "recip_rank", "R@100": "recall_100"}
# What cwl-eval reports by default, in its order.
CWL_MEASURES = [
    *(f"P@{k}" for k in (1, 2, 3, 4, 5, 10)),
    *(f"RBP(p={p},depth=1000)" for p in (0.2, 0.4, 0.8)),
    *("SDCG@5", "SDCG@10", "RR", "CWL_AP"),
    *(f"INST(T={T},depth=1000)" for T in (1, 2, 3)),
]
# trec_eval's names and ours. A binary measure takes the level that the flag -l sets.
SHARED = {
    r"map": "AP(rel={level})",
    r"map_cut_(\d+)": r"AP(rel={level})@\1",
    r"P_(\d+)": r"P(rel={level})@\1",
    r"recall_(\d+)": r"R(rel={level})@\1",
    r"success_(\d+)": r"Success(rel={level})@\1",
    r"Rprec": "Rprec(rel={level})",
    r"recip_rank": "RR(rel={level})",
    r"ndcg": "nDCG",
    r"ndcg_cut_(\d+)": r"nDCG@\1",
    r"rbp": "RBP(p=0.9)",
}


def run(data: Path) -> Iterator[Figure]:
    differences = list(_trec_eval_differences(data / "trec_eval"))
    yield Figure("trec_eval's published figures compared", len(differences), "figures")
    yield Figure("those that differ", sum(not gap <= ROUNDING for gap in differences), "figures", at_most=0)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):  # cwl-eval writes a log where it runs
        _write("qrels", "run")
        yield from _beside_pytrec_eval("qrels", "run")
        yield from _beside_cwl_eval("qrels", "run")


def _write(qrels: str, run: str) -> None:
    """Scores have four decimals, so about one in twenty-five is tied. Ties are written in trec_eval's order."""
    random = np.random.default_rng(0)
    with Path(qrels).open("w") as judgments, Path(run).open("w") as results:
        for query in range(1, QUERIES + 1):
            docs = [f"doc{number}" for number in random.choice(8_000_000, RESULTS + JUDGED, replace=False)]
            scored = sorted(zip(random.normal(10, 2, RESULTS).round(4).tolist(), docs, strict=False), reverse=True)
            results.writelines(f"{query} Q0 {doc} {rank} {score} run\n" for rank, (score, doc) in enumerate(scored, 1))
            judged = random.choice(docs, JUDGED, replace=False)
            judgments.writelines(f"{query} 0 {doc} {int(random.random() < 0.3)}\n" for doc in judged)


def _beside_pytrec_eval(qrels: str, run: str) -> Iterator[Figure]:
    def theirs() -> dict[str, dict[str, float]]:
        with Path(qrels).open() as judgments, Path(run).open() as results:
            evaluator = pytrec_eval.RelevanceEvaluator(pytrec_eval.parse_qrel(judgments), set(TREC_MEASURES.values()))
            return evaluator.evaluate(pytrec_eval.parse_run(results))

    expected, ours = theirs(), metrics.per_list(metrics.read_rankings(qrels, run), TREC_MEASURES)
    gaps = [ours[name].values - [row[key] for row in expected.values()] for name, key in TREC_MEASURES.items()]
    yield Figure("scores that differ from pytrec_eval's", np.sum(~(np.abs(gaps) <= 1e-9)), "scores", at_most=0)
    taken = seconds(lambda: metrics.evaluate(qrels, run, TREC_MEASURES), 5)
    yield Figure("score a million results, files included", taken, "s")
    yield Figure("against pytrec_eval", seconds(theirs, 5) / taken, "x", at_least=4)


def _beside_cwl_eval(qrels: str, run: str) -> Iterator[Figure]:
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        theirs = seconds(lambda: cwl_eval.main(run, qrels))
    expected = [float(line.split("\t")[2]) for line in printed.getvalue().splitlines()]
    ours = [ratio.values for ratio in metrics.per_list(metrics.read_rankings(qrels, run), CWL_MEASURES).values()]
    gaps = np.transpose(ours).ravel() - expected
    yield Figure("scores that differ from cwl-eval's", np.sum(~(np.abs(gaps) <= ROUNDING)), "scores", at_most=0)
    taken = seconds(lambda: metrics.evaluate(qrels, run, CWL_MEASURES), 5)
    yield Figure("against cwl-eval, on its 16 default metrics", theirs / taken, "x", at_least=100)


def _trec_eval_differences(folder: Path) -> Iterator[float]:
    for case in csv.DictReader((folder / "cases.tsv").read_text().splitlines(), delimiter="\t"):
        rankings = metrics.read_rankings(folder / case["qrels"], folder / case["run"])
        if "-M100" in case["flags"]:
            lists, known = (np.split(r.values, r.lengths.cumsum()[:-1]) for r in (rankings.grades, rankings.known))
            rankings = metrics.Rankings([grades[:100] for grades in lists], known, rankings.names)
        for theirs, query, value in map(str.split, (folder / case["expected"]).read_text().splitlines()):
            for pattern, template in SHARED.items():
                if match := re.fullmatch(pattern, theirs):
                    name = match.expand(template).format(level=2 if "-l2" in case["flags"] else 1)
                    ratio = metrics.per_list(rankings, [name])[name]
                    ours = ratio.mean if query == "all" else ratio.values[rankings.names.index(query)]
                    yield abs(ours - float(value))
