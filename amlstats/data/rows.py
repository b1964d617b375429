"""Counted rows as arrays that the statistics can use, with a record of how values were read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from amlstats.data.answers import Answers, Folding, present_rows, read_answers, read_classes, refuse_missing
from amlstats.data.counting import Coded, Counted, Key, count
from amlstats.data.engine_scores import PLACE, EngineScores, without_scores
from amlstats.data.ids import check_ids
from amlstats.data.labels import MISSING
from amlstats.data.reduction import MULTIPLICITY, reduced
from amlstats.data.roles import Detector, Roles
from amlstats.data.segments import segments
from amlstats.data.strata import stratify, unevenly_labelled
from amlstats.data.units import number_rows, numbered, owner_keys, roll_up, summary
from amlstats.errors import InputError, plural, some
from amlstats.io.table import Table
from amlstats.options import LoadOptions
from amlstats.stats.arrays import Bools, Floats, Ints
from amlstats.stats.design import ALONE, Design


@dataclass(frozen=True, eq=False)
class Rows:
    """Rows of identical cases: their design, each detector's answers, and what was left out."""

    design: Design
    answers: Mapping[str, Answers]
    segment: Coded | None
    counted: Counted
    folding: Folding
    unlabelled: int
    without_verdict: int
    lopsided: tuple[str, ...]
    """Detectors whose alerts and non-alerts a known dataset labels at different rates."""
    amount: Floats | None = None
    """The money in one case of each row; for a unit, in its suspicious cases."""
    rolled_up: int | None = None
    """Where the rows are units, the cases that they were made of."""
    period: Ints | None = None
    """Where each month, or other period, has a budget of its own: the row's."""
    scores: EngineScores | None = None
    """Where scores stay in their engine, the way to them. ``answers`` then has only each row's highest."""

    def split_at(self, floors: Mapping[Detector, Floats]) -> tuple[Design, list[Answers]]:
        """The design and these detectors' answers, in rows whose scores straddle none of their floors."""
        answers = {detector: self.answers[detector.name] for detector in floors}
        if self.scores is None:
            return self.design, list(answers.values())
        scored = {d: (d.score, own.score) for d, own in answers.items() if d.score and own.score is not None}
        found = self.scores.split(list(scored.values()), [[floors[d]] for d in scored])
        most = dict(zip(scored, found.most, strict=True))
        finer = [replace(own.take(found.row), score=most.get(d)) for d, own in answers.items()]
        return replace(self.design.take(found.row), count=found.count), finer

    @cached_property
    def flagging_all(self) -> tuple[str, ...]:
        """The detectors of which the table may hold just the alerts: each flags every case, some normal.

        Weights and strata do not rule that out, since alerts can be sampled too. A review's plan does, where
        it has a stratum of the detector's non-alerts.
        """
        if not (self.design.gold == 0).any():
            return ()
        return tuple(
            name
            for name, own in self.answers.items()
            if own.verdict is not None and own.verdict.any() and own.given.all()
            if all(verdicts.get(name) != 0 for verdicts in self.design.unseen)
        )

    @property
    def only_alerts(self) -> bool:
        """Whether that is so of every detector with verdicts, so that nothing at all is left unflagged."""
        return 0 < len(self.flagging_all) == sum(own.verdict is not None for own in self.answers.values())


def read_rows(
    table: Table,
    roles: Roles,
    options: LoadOptions,
    by: Sequence[Key] = (),
    *,
    period: Key | None = None,
    each: bool = False,
    labels: bool = True,
) -> Rows:
    """Count the table and read what was counted. With ``each``, every case keeps its row, order and id."""
    keys = [*roles.texts, *roles.unit, *by, period, roles.id if each else None]
    shrunk, scores = (
        (table, None) if each else without_scores(table, roles, keys) or (reduced(table, roles, keys), None)
    )
    alike = MULTIPLICITY if shrunk is not table and roles.cluster else None
    counted = count(
        shrunk,
        keys,
        [*roles.numbers, alike, PLACE if scores else None],
        each=each,
        summary=summary(roles),
        id=None if roles.unit or roles.cluster else roles.unchecked_id,
    )
    counted = counted if shrunk is table else replace(counted, table=table)
    if not len(counted.count):
        raise InputError(f"{table.name} has no rows.")
    if roles.unchecked_id and not counted.distinct_ids:
        # Copies within one cluster add no certainty, but would still add to a unit or double a month.
        within = roles.cluster if not roles.unit and len(table.files) < 2 else None
        check_ids(table, roles.unchecked_id, within=within, needed=bool(options.id))
    counted, without_verdict = _with_verdicts(_with_weight(counted, roles.weight), roles)
    gold, folding = _gold(counted, roles, options, labels)
    answers = {d.name: read_answers(counted, d, roles, options) for d in roles.detectors}
    amount, rolled_up = _not_negative(counted, roles.amount, "amount"), None
    if roles.unit:
        rolled_up = int(counted.count.sum())
        counted, gold, answers, amount = roll_up(
            counted, gold, answers, amount, roles, [*by, *filter(None, [period])]
        )

    unlabelled = int(counted.count[gold == MISSING].sum())
    lopsided: tuple[str, ...] = ()
    if unlabelled and options.unlabelled == "drop":
        kept, lopsided = (
            _after_drop(counted, gold, answers, roles, options, by)
            if labels
            else (_in_use(gold, answers), ())
        )
        counted, gold, amount = counted.take(kept), gold[kept], None if amount is None else amount[kept]
        answers = {name: own.take(kept) for name, own in answers.items()}
    for name, own in answers.items():
        folding += own.folding
        if own.unanswered is not None and options.unanswered is None:
            way_out = "Set unanswered to 'alert', 'normal', 'wrong' or 'drop'."
            refuse_missing(f"The detector {name!r}", own.folding, way_out)
    weight: Floats | None = counted.numbers(roles.weight) if roles.weight else None
    multiplicity = counted.raw[alike].to_numpy(np.int64) if alike else None
    cluster = _clusters(counted, roles)
    design = Design(gold, counted.count, weight, cluster=cluster, multiplicity=multiplicity, runs=roles.runs)
    verdicts = {name: a.verdict for name, a in answers.items() if a.verdict is not None}
    segment = segments(counted, by) if by else None
    if options.unanswered == "wrong":  # Only now: the strata may be made of verdicts, but not of labels.
        answers = {name: _wrong_if_unanswered(own, gold) for name, own in answers.items()}
    return Rows(
        stratify(design, counted, verdicts, roles, options, segment, labels),
        answers,
        segment,
        counted,
        tuple(dict.fromkeys(folding)),
        unlabelled,
        without_verdict,
        lopsided,
        amount,
        rolled_up,
        number_rows(counted, [period], "budget's period")[0] if period else None,
        scores and scores.take(counted.raw[PLACE].to_numpy()),
    )


def _not_negative(counted: Counted, column: str | None, noun: str) -> Floats | None:
    if column is None:
        return None
    values = counted.numbers(column)
    if negative := counted.count[values < 0].sum():
        raise InputError(
            f"Column {column!r} has {plural(negative, f'negative {noun}')}. Each must be 0 or more."
        )
    return values


def _with_weight(counted: Counted, column: str | None) -> Counted:
    """The rows that stand for any case at all."""
    weight = _not_negative(counted, column, "weight")
    if column is None or weight is None:
        return counted
    if not weight.any():
        raise InputError(f"Every weight in column {column!r} is zero.")
    return replace(counted, raw=counted.raw | {column: pd.Series(weight)}).take(weight > 0)


def _with_verdicts(counted: Counted, roles: Roles) -> tuple[Counted, int]:
    """The rows that some verdict file has, and the number of cases that none has."""
    partial = [present_rows(counted, d.present) for d in roles.detectors if d.present]
    if not partial:
        return counted, 0
    kept = np.logical_or.reduce([rows for rows in partial if not rows.all()] or partial)
    if not kept.any():
        raise InputError(f"No case of {counted.table.name} has a verdict.")
    return counted.take(kept), int(counted.count[~kept].sum())


def _gold(counted: Counted, roles: Roles, options: LoadOptions, required: bool) -> tuple[Ints, Folding]:
    if roles.label is None:
        return np.full(len(counted.count), MISSING, np.int8), ()
    gold, own = read_classes(counted, roles.label, None, roles, options)
    folding = own
    for column, flag in roles.other_labels.items():
        other, folds = read_classes(counted, column, flag, roles, options)
        folding += folds
        if len(differ := np.flatnonzero((other != gold) & present_rows(counted, flag))):
            if counted.position is None:  # Read again, case by case, to name them.
                read_rows(counted.table, roles, options, each=True)
            raise InputError(
                f"The gold labels {roles.label!r} and {column!r} disagree on "
                f"{plural(len(differ), 'case')} ({some(counted.names(roles.id, differ[:6]))})."
            )
    if required and (gold == MISSING).all():
        raise InputError(f"No case of {counted.table.name} has a gold label in column {roles.label!r}.")
    if required and options.unlabelled is None:
        refuse_missing(
            f"Column {roles.label!r}",
            own,
            "Fill in the rest, or set unlabelled: to 'reweight' if the labelled cases are a sample of them, "
            "or to 'drop'.",
        )
    return gold, folding


def _in_use(gold: Ints, answers: Mapping[str, Answers]) -> Bools:
    """The rows that have a label, or else an answer from every detector."""
    lacking = [own.unanswered for own in answers.values() if own.unanswered is not None]
    return np.asarray((gold != MISSING) | ~np.any(lacking, axis=0))


def _after_drop(
    counted: Counted,
    gold: Ints,
    answers: Mapping[str, Answers],
    roles: Roles,
    options: LoadOptions,
    by: Sequence[Key],
) -> tuple[Bools, tuple[str, ...]]:
    """The rows that stay when the unlabelled are dropped, and the detectors whose figures that tilts."""
    kept, whole = gold != MISSING, Design(gold, counted.count, stratum=np.zeros(len(gold), int))
    declared = roles.weight or options.population or roles.drawn_by is not None
    # A segment with no label at all, such as the latest month, goes whole and tilts nothing.
    segment = segments(counted, by).codes if by else np.zeros(len(gold), int)
    reviewed, lopsided = np.isin(segment, segment[kept]), []
    for name, own in answers.items():
        if own.verdict is None:
            continue
        answered = reviewed if own.unanswered is None else reviewed & ~own.unanswered
        passed = (own.verdict == 0) & answered
        if (gold[passed] == MISSING).all():
            kept |= passed  # To drop these would claim a recall of 100%. They leave it undefined.
        elif not declared and unevenly_labelled(whole.take(answered), own.verdict[answered]):
            lopsided.append(name)
    if lopsided and not options.dataset:
        raise InputError(
            f"The alerts of {some(lopsided)} were labelled at another rate than the non-alerts, so dropping "
            "the unlabelled cases would bend recall and FPR. Set unlabelled to 'reweight'. To describe the "
            "labelled cases alone, pass only those."
        )
    return kept, tuple(lopsided)


def _clusters(counted: Counted, roles: Roles) -> Ints | None:
    """The runs of a case are one cluster, unless the case lies in a larger one."""
    case = [roles.id] if roles.id and roles.runs > 1 else []
    if roles.cluster and roles.loose_clusters:
        cluster = numbered(counted.coded[roles.cluster])
        own = cluster.max() + 1 + number_rows(counted, case, "id")[0] if case else ALONE
        return np.where(cluster == ALONE, own, cluster)
    keys = [roles.cluster] if roles.cluster else owner_keys(roles.unit) or case
    return number_rows(counted, keys, "cluster")[0] if keys else None


def _wrong_if_unanswered(answers: Answers, gold: Ints) -> Answers:
    if answers.unanswered is None:
        return answers
    alert = answers.unanswered & (gold == 0)
    verdict = None if answers.verdict is None else np.where(answers.unanswered, alert, answers.verdict)
    score = (
        None
        if answers.score is None
        else np.where(answers.unanswered, np.where(alert, np.inf, -np.inf), answers.score)
    )
    return replace(answers, verdict=verdict, score=score)
