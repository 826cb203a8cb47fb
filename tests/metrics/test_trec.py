import gzip
import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from novinka import InputError, metrics

QRELS = "1 0 a 1\n1 0 b 0\n1 0 é 2\n2 0 a 1\n3 0 z 1\n"
RUN = "1 Q0 b 1 9.5 r\n1 Q0 a 2 7 r\n1 Q0 x 3 7 r\n1 Q0 é 4 -1e1 r\n2 Q0 a 1 3 r\n9 Q0 a 1 3 r\n"
EXPECTED = {"RR": (1 / 3 + 1 + 0) / 3, "AP": ((1 / 3 + 2 / 4) / 2 + 1 + 0) / 3}  # x wins its tie with a

SAVED = {
    "plain": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "aligned": lambda text: ("  " + text.replace(" ", " \t  ").replace("\n", " \n  ")).encode(),
    "blank lines": lambda text: ("\n\n" + text.replace("\n", "\n\n \n")).encode(),
    "no last line end": lambda text: text.strip().encode(),
    "comments": lambda text: ('# made on "Monday\n' + text.replace("\n", "\n# a b c d e f g h i\n#\n")).encode(),
    "reversed": lambda text: "\n".join(text.splitlines()[::-1]).encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.fixture
def files(tmp_path):
    def write(qrels=QRELS, run=RUN, save=str.encode):
        (tmp_path / "qrels").write_bytes(save(qrels))
        (tmp_path / "run").write_bytes(save(run))
        return tmp_path / "qrels", tmp_path / "run"

    return write


@pytest.mark.parametrize("form", SAVED)
def test_files_as_people_save_them(files, form):
    assert metrics.evaluate(*files(save=SAVED[form]), EXPECTED) == pytest.approx(EXPECTED)


def test_headers_and_other_layouts(files):
    beir = "query-id\tcorpus-id\tscore\n" + QRELS.replace(" 0 ", "\t")
    for run in ("qid Q0 docno rank score tag\n" + RUN, RUN.replace(" r\n", "\n"), RUN.replace("3 r", "3 r and more")):
        assert metrics.evaluate(*files(beir, run), EXPECTED) == pytest.approx(EXPECTED)


def test_an_item_listed_twice_gains_once(files):
    run = "1 Q0 a 1 3 r\n1 Q0 a 2 2 r\n1 Q0 b 3 1 r\n"
    assert metrics.evaluate(*files("1 0 a 1\n1 0 a 1\n1 0 b 1\n", run), ["P@3", "R@3"]) == {"P@3": 2 / 3, "R@3": 1}


def test_an_empty_run_scores_nothing(files):
    assert metrics.evaluate(*files(run=""), ["AP", "RBP"]) == {"AP": 0, "RBP": 0}


@pytest.mark.parametrize(
    ("qrels", "run", "cause"),
    [
        (RUN, QRELS, "line 1: expected `query iteration doc grade`"),
        (QRELS, "\n" + RUN + "\n1 Q0 y 5 high r\n", "run, line 9: expected"),
        (QRELS, RUN + "1 Q0 y\n", "run, line 7: expected"),
        (QRELS, RUN + "1 Q0 y 5 nan r\n", "run, line 7: expected"),
        (QRELS, RUN.replace("9.5", "9,5"), "run, line 1: expected"),
        (QRELS + "1 Q0 c 4 1.5 r\n", RUN, "qrels, line 6: expected"),
        (QRELS + "1 0 a 2\n", RUN, "'a' has two grades for query '1'"),
        ("\n", RUN, "holds no judgments"),
        (QRELS, "q1 Q0 a 1 1 r\n", "none of its queries is judged"),
    ],
)
def test_a_bad_file_is_refused_with_its_place(files, qrels, run, cause):
    with pytest.raises(InputError, match=cause):
        metrics.evaluate(*files(qrels, run), ["AP"])


def by_query(values):
    return st.dictionaries(st.sampled_from("123"), st.dictionaries(st.text("abé", min_size=1, max_size=2), values))


@given(by_query(st.integers(0, 3)), by_query(st.sampled_from([-1.0, -0.0, 0.0, 0.5, 2.0])), st.booleans())
def test_the_order_is_by_score_and_then_by_id(qrels, run, presorted):
    qrels, run = qrels | {"0": {"a": 1}}, run | {"0": {"b": 1}}
    if presorted:
        run = {query: dict(sorted(docs.items(), key=lambda item: -item[1])) for query, docs in run.items()}
    rankings = metrics.read_rankings(qrels, run)
    for query, grades in zip(
        rankings.names, np.split(rankings.grades.values, rankings.grades.lengths.cumsum()), strict=False
    ):
        order = sorted(((score, doc) for doc, score in run.get(query, {}).items()), reverse=True)
        np.testing.assert_array_equal(grades, [qrels[query].get(doc, np.nan) for _, doc in order])


def test_the_command(files, tmp_path):
    def score(*arguments):
        command = [sys.executable, "-m", "novinka", "score", *arguments, "-m", "RR", "-m", "AP"]
        return subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)

    files()
    (tmp_path / "<b>best").write_text("1 Q0 a 1 2 r\n1 Q0 é 1 1 r\n2 Q0 a 1 1 r\n3 Q0 z 1 1 r\n", encoding="utf-8")
    done = score("qrels", "run", "--json")
    assert json.loads(done.stdout) == pytest.approx(EXPECTED)
    assert "no results for 1 of the judged queries" in done.stderr
    best = json.loads(score("qrels", "run", "<b>best", "--details").stdout)["<b>best"]["RR"]
    assert best["difference"]["value"] == pytest.approx(5 / 9)
    assert best["p"] == pytest.approx(0.1994, abs=1e-4)  # t = 1.89 with two degrees of freedom
    assert best["curves"]["W"][:2] == [1, 0]
    assert "+0.5556" in score("qrels", "run", "<b>best", "--html", "page.html").stdout
    assert "<h2>&lt;b&gt;best</h2>" in (tmp_path / "page.html").read_text(encoding="utf-8")
    assert score("qrels", "absent").stderr == "error: absent: No such file or directory\n"
