"""Drawing cases at random within strata. Only the drawn rows leave the engine."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from amlstats.data.ids import KEY
from amlstats.data.sampling_frame import SamplingFrame
from amlstats.errors import InputError
from amlstats.io.sql import values
from amlstats.io.table import HIDDEN, ORDER

MOST_DRAWN = 1_000_000
SPARE = 5.0
"""The standard deviations by which the cases under a stratum's cut are expected to exceed its size."""
DRAWN_ID, DRAWN_STRATUM = KEY, f"{HIDDEN}stratum"


@dataclass(frozen=True)
class Quota:
    """A stratum: the ``cases`` that have one of some ``keys``, and how many of them to draw."""

    keys: Sequence[int]
    cases: int
    size: int

    def cut(self, spare: float) -> str:
        """A hash that a few more than ``size`` of the cases are below."""
        share = (self.size + spare * math.sqrt(self.size) + spare**2) / self.cases
        return f"'{int(share * 16**12):012x}'" if share < 1 else "'g'"


def draw(frame: SamplingFrame, key: str, strata: Mapping[str, Quota], seed: int) -> pd.DataFrame:
    """The rows of each stratum with the lowest seeded hashes, shuffled together. ``key`` is SQL.

    The hash is of the id, so row order and file format change nothing. With no ids it is of the label, the
    verdicts and a running number among rows that share them, so the counts do not change either.
    """
    if (size := sum(stratum.size for stratum in strata.values())) > MOST_DRAWN:
        raise InputError(f"A sample is limited to {MOST_DRAWN:,} cases.")
    roles, named = frame.cases.roles, f"{KEY} AS identity"
    if not roles.id:
        columns = filter(None, (roles.label, *(detector.verdict for detector in roles.detectors)))
        alike = ", ".join(f"lower(trim(coalesce({frame.names[c]}::VARCHAR, '')))" for c in columns) or "''"
        repeat = f"row_number() OVER (PARTITION BY {alike} ORDER BY {ORDER})"
        named = f"({ORDER} - 1)::VARCHAR AS {KEY}, concat_ws('|', {alike}, {repeat}) AS identity"
    for spare in SPARE, math.inf:  # Too few are under some cut less than once in a million strata.
        sent = [
            (own, number, stratum.size, stratum.cut(spare), f"'{seed}'")
            for number, stratum in enumerate(strata.values())
            for own in stratum.keys
            if stratum.size
        ]
        # The seed comes with the join, so that no engine hashes the strata that are not drawn from.
        sql = f"""
            WITH hashed AS (
                SELECT *, md5(concat_ws('|', seed, identity)) AS hash
                FROM (SELECT *, {key} AS own_key, {named} FROM {{rows}})
                JOIN {values(f"own_key, {DRAWN_STRATUM}, size, cut, seed", sent)} USING (own_key)),
            placed AS (
                SELECT *, row_number() OVER (PARTITION BY {DRAWN_STRATUM} ORDER BY hash) AS place
                FROM hashed WHERE hash < cut)
            SELECT *, md5(hash) AS shuffled FROM placed WHERE place <= size"""
        if len(drawn := frame.rows.fetch(sql)) == size:
            return drawn.sort_values("shuffled", ignore_index=True)
    raise InputError(f"{frame.table.name} changed while the sample was drawn. Save it, and draw from that.")
