"""A lender's score in bands, with the held-out rates from which to choose a cut-off."""

from itertools import groupby
from typing import NamedTuple

from roughsql.models.scorecard.model import Scorecard


class Band(NamedTuple):
    low: int | None
    high: int | None
    """Its least and greatest score. None is an open end."""
    share: float
    predicted: float
    rate: float
    """Of the held-out rows: its share, and the predicted and the real rate of the label in it."""
    accepted: float
    accepted_rate: float
    """The share and the rate of the rows in this band and all higher ones."""


def bands_of(model: Scorecard) -> list[Band]:
    """About a tenth of the held-out rows each, from the highest scores. None without --points."""
    scale, quality = model.card.scale, model.findings and model.findings.quality
    if not (scale and quality):
        return []
    by_top = groupby(reversed(quality.calibration), lambda x: scale.score_at(x.least or 0))
    tops, groups = zip(*((top, list(tenths)) for top, tenths in by_top), strict=True)
    lows, highs = [*(top + 1 for top in tops[1:]), None], [None, *tops[1:]]
    bands, accepted, accepted_events = [], 0.0, 0.0
    for low, high, tenths in zip(lows, highs, groups, strict=True):
        share = sum(x.share for x in tenths)
        events = sum(x.share * x.observed for x in tenths)
        predicted = sum(x.share * x.predicted for x in tenths) / share
        accepted, accepted_events = accepted + share, accepted_events + events
        rates = predicted, events / share
        bands.append(Band(low, high, share, *rates, round(accepted, 9), accepted_events / accepted))
    return bands
