"""Every shift is found in one way: some kind of value has another share of the new rows."""

from dataclasses import dataclass

import numpy as np

from knn_desktop.util.arrays import Bools, Floats, Ints

SMALLEST_EFFECT = 0.2  # Cohen's h, as from 50% to 60%, or from 5% to 10%
SMALLEST_GAP = 0.03


@dataclass(frozen=True, eq=False)
class ShareTable:
    """The table counts the old and the new rows that are of each of K kinds."""

    old: Ints  # (K,)
    old_total: int
    new: Ints  # (K,)
    new_total: int

    @property
    def before(self) -> Floats:
        return self.old / max(1, self.old_total)

    @property
    def after(self) -> Floats:
        return self.new / max(1, self.new_total)

    @property
    def gaps(self) -> Floats:
        return self.after - self.before

    @property
    def effects(self) -> Floats:
        """Return Cohen's h, by which a gap counts for more the nearer it is to 0% or 100%."""
        before, after = np.arcsin(np.sqrt([self.before, self.after]))
        return np.asarray(2 * np.abs(after - before))

    @property
    def matters(self) -> Bools:
        return (self.effects >= SMALLEST_EFFECT) & (np.abs(self.gaps) >= SMALLEST_GAP)

    def beyond_luck(self, risk: float) -> Bools:
        """Tell which shares differ, with at most this `risk` that luck makes any of them do so."""
        return self.luck() < risk / (2 * max(1, len(self.old)))

    def shifted(self, risk: float) -> Bools:
        return self.beyond_luck(risk) & self.matters

    def luck(self) -> Floats:
        """Return a close upper bound on each one-sided p-value of Fisher's exact test."""
        has_grown = self.gaps > 0
        new = np.where(has_grown, self.new, self.new_total - self.new).astype(np.float64)
        old = np.where(has_grown, self.old, self.old_total - self.old).astype(np.float64)
        first = np.exp(
            _log_choose(self.new_total, new)
            + _log_choose(self.old_total, old)
            - _log_choose(self.new_total + self.old_total, new + old)
        )
        # The tail's terms fall ever faster, so a geometric series bounds their sum.
        ratio = (self.new_total - new) * old / ((new + 1) * (self.old_total - old + 1))
        return np.asarray(np.minimum(first / (1 - ratio), 1))

    def deviances(self) -> Floats:
        """Return each kind's likelihood-ratio statistic, which is near 1 for an equal share."""
        from scipy.special import rel_entr

        pooled = (self.old + self.new) / max(1, self.old_total + self.new_total)
        old, new = (
            rel_entr(share, pooled) + rel_entr(1 - share, 1 - pooled)
            for share in (self.before, self.after)
        )
        return np.asarray(2 * (self.old_total * old + self.new_total * new))


def one_share(old: Bools, new: Bools) -> ShareTable:
    """Count the rows of a single kind."""
    return ShareTable(np.array([old.sum()]), len(old), np.array([new.sum()]), len(new))


def _log_choose(total: int, chosen: Floats) -> Floats:
    from scipy.special import gammaln

    return np.asarray(gammaln(total + 1) - gammaln(chosen + 1) - gammaln(total - chosen + 1))
