"""Measures by name, written as in ir_measures: `P@10`, `RBP(p=0.8)`, `AP(rel=2)@100`."""

import inspect
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from novinka.errors import FieldError, InputError, UnknownChoiceError
from novinka.metrics import classic, models
from novinka.metrics.cwl import Curves, Position, UserModel
from novinka.metrics.rankings import Array, Block, Rankings
from novinka.metrics.statistics import Ratio

CLASSIC: dict[str, Callable[..., classic.Weighted]] = {
    "AP": classic.average_precision,
    "nDCG": classic.ndcg,
    "R": classic.recall,
    "Success": classic.success,
    "Rprec": classic.r_precision,
    "Judged": classic.judged,
    "AUC": classic.auc,
    "RScore": classic.r_score,
}
USER_MODELS: dict[str, Callable[..., UserModel]] = {
    "P": models.precision,
    "SDCG": models.sdcg,
    "RBP": models.rbp,
    "INSQ": models.insq,
    "INSQ'": models.adaptive_insq,
    "INST": models.inst,
    "RR": models.reciprocal_rank,
    "CWL_AP": models.average_precision,
}
_BINARY = ("P", "RR", "CWL_AP")  # any grade from 1 up is a whole gain
_NAMES = {name.lower(): name for name in (*USER_MODELS, *CLASSIC)} | {
    "map": "AP",
    "mrr": "RR",
    "precision": "P",
    "recall": "R",
    "hr": "Success",
    "r-score": "RScore",
    "adaptiveinsq": "INSQ'",
}
_WRITTEN = re.compile(r"([\w'-]+)(?:@(\d{1,9}))?(?:\((.*)\))?(?:@(\d{1,9}))?")
_SETTING = re.compile(r"(\w+)=(-?(?:\d{1,9}(?:\.\d*)?|\.\d+))")


@dataclass(frozen=True)
class ClassicMeasure:
    name: str
    function: Callable[..., classic.Weighted]
    cutoff: int | None
    settings: dict[str, float]
    most: float = 1

    def __call__(self, block: Block) -> classic.Weighted:
        return self.function(block.top(self.cutoff), self.cutoff, **self.settings)


class Reading(NamedTuple):
    """What a user model expects of a reader, averaged over the lists."""

    depth: float
    total_gain: float
    residual: float
    curves: Curves


@dataclass(frozen=True)
class ModelMeasure:
    """A user model, and how grades become its gains.

    With `rel`, the gain is 1 from that grade up. Otherwise it rises evenly from `min_rel` to `max_rel`, which
    defaults to each list's highest known grade, as in trec_eval, or to 1 if that is higher.
    """

    name: str
    model: UserModel
    cutoff: int | None = None  # items below it are unlisted
    depth: int | None = None  # no reader goes further; cwl-eval's is 1,000
    rel: float | None = None
    min_rel: float = 0
    max_rel: float | None = None
    most: ClassVar[float] = 1

    def __call__(self, block: Block) -> classic.Weighted:
        return self.model.expect(Position(np.fmax(self._gains(block), 0)), depth=self.depth)[0], 1

    def reading(self, rankings: Rankings, ranks: int = 20) -> Reading:
        """The curves cover the first `ranks`, and C is that of the readers who get there.

        Lists on which the model has no depth are left out of them.
        """
        ranks = min(ranks, self.depth or ranks)
        total = residual = depths = 0.0
        sums, counted = np.zeros((3, ranks)), 0
        for _, block in rankings.blocks():
            gains = self._gains(block)
            gains = np.pad(gains, [(0, 0), (0, max(ranks - gains.shape[1], 0))], constant_values=np.nan)
            at = Position(np.fmax(gains, 0))
            score, depth = self.model.expect(at, depth=self.depth)
            defined = ~np.isnan(depth)
            total += (score * depth)[defined].sum()
            residual += (self.model.at_best(gains, self.depth) - score).sum()
            depths, counted = depths + depth[defined].sum(), counted + int(defined.sum())
            _, attention, last = (curve[defined, :ranks] for curve in self.model.curves_at(at, self.depth))
            sums += [depth[defined] @ attention, attention.sum(0), last.sum(0)]
        each, lists = 1 / counted if counted else np.nan, max(len(rankings), 1)
        reached, attention, last = sums * each
        curves = Curves(1 - last / np.where(reached > 0, reached, np.nan), attention, last)
        return Reading(float(depths * each), float(total / lists), float(residual / lists), curves)

    def _gains(self, block: Block) -> Array:
        grades = block.top(self.cutoff).top(self.depth).grades
        if self.rel is not None:
            return np.heaviside(grades - self.rel, 1)
        highest = np.maximum(block.highest, self.min_rel + 1) if self.max_rel is None else self.max_rel
        return ((grades - self.min_rel) / (highest - self.min_rel)).clip(0, 1)


Measure = ClassicMeasure | ModelMeasure


def measure(name: str | Measure) -> Measure:
    """The measure with this name."""
    if isinstance(name, Measure):
        return name
    written = _WRITTEN.fullmatch("".join(str(name).split()))
    if not written or (written[2] and written[4]):
        raise InputError(f"{name!r:.60} is not a measure; write one like P@10, RBP(p=0.8) or AP(rel=2)@100")
    if (family := _NAMES.get(written[1].lower())) is None:
        raise UnknownChoiceError("measure", written[1], [*USER_MODELS, *CLASSIC])
    try:
        settings = dict(map(_setting, written[3].split(","))) if written[3] else {}
        cutoff = float(written[2] or written[4]) if written[2] or written[4] else settings.pop("cutoff", None)
        return _built(name, family, None if cutoff is None else models.check_rank("cutoff", cutoff), settings)
    except InputError as error:
        raise InputError(f"{name:.60}: {error}") from None


def per_list(rankings: Rankings, measures: Iterable[str | Measure]) -> dict[str, Ratio]:
    """Each measure's value on every list, by its name."""
    chosen = {found.name: found for found in map(measure, [measures] if isinstance(measures, str) else measures)}
    results = {name: Ratio(np.zeros(len(rankings)), np.zeros(len(rankings))) for name in chosen}
    for rows, block in rankings.blocks():
        for name, (parts, weights) in results.items():
            values, weight = chosen[name](block)
            parts[rows], weights[rows] = values * weight, weight
    return results


def _setting(text: str) -> tuple[str, float]:
    if not (setting := _SETTING.fullmatch(text)):
        raise InputError(f"{text!r:.60} is not a setting; write a name and a number, like p=0.8")
    return setting[1], float(setting[2])


def _built(name: str, family: str, cutoff: int | None, settings: dict[str, Any]) -> Measure:
    own = [key for key in inspect.signature((CLASSIC | USER_MODELS)[family]).parameters if key not in ("block", "k")]
    allowed = [*own, "cutoff"] if family in CLASSIC else [*own, "cutoff", "depth", "rel", "min_rel", "max_rel"]
    for key in settings.keys() - allowed:
        raise UnknownChoiceError("setting", key, allowed)
    if family in CLASSIC:
        return ClassicMeasure(name, CLASSIC[family], cutoff, settings, 100 if family == "RScore" else 1)
    arguments = {key: settings.pop(key) for key in own if key in settings}
    if family in ("P", "SDCG"):
        cutoff = arguments["k"] = cutoff or 10
    if family in _BINARY:
        settings.setdefault("max_rel", 1)
    if "depth" in settings:
        settings["depth"] = models.check_rank("depth", settings["depth"])
    if settings.get("max_rel", np.inf) <= settings.get("min_rel", 0):
        raise FieldError("max_rel", "must be above min_rel")
    return ModelMeasure(name, USER_MODELS[family](**arguments), cutoff, **settings)
