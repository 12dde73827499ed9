"""The method, followed literally and slowly in plain Python. It shares no code with the core."""

import math
import statistics
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

BLANK = "(blank)"


def close(a, b):
    return abs(a - b) <= 1e-9 * max(abs(a), abs(b))


@dataclass
class Answer:
    prediction: int = -1
    rows: list = field(default_factory=list)
    distances: dict = field(default_factory=dict)  # to every training row
    weights: dict = field(default_factory=dict)
    shares: dict = field(default_factory=dict)
    tie: bool = False
    used: list = field(default_factory=list)


class Column:
    """One feature, as learned from the training rows."""

    def __init__(self, feature, labels, rows, scale_rows, scaling, categories, binned):
        self.kind, self.levels = str(feature.kind), feature.levels
        self.categories, self.binned = categories, binned
        raw = [None if math.isnan(value) else value for value in feature.values.tolist()]
        self.usable, self.curve, self.profiles = True, None, None
        if self.kind == "category":
            self.stored = {r: BLANK if raw[r] is None else self.levels[int(raw[r])] for r in rows}
        else:
            known = [raw[r] for r in rows if raw[r] is not None]
            if not known:
                self.usable = False
                return
            median = statistics.median(known)
            self.stored = {r: median if raw[r] is None else raw[r] for r in rows}
            if not binned:
                known = [raw[r] for r in scale_rows if raw[r] is not None]
            self.learn_scale(known, scaling)
            if self.curve:  # The median of the scaled values fills a blank.
                scaled = {r: self.curve(raw[r]) for r in rows if raw[r] is not None}
                self.stored = {r: scaled.get(r, statistics.median(scaled.values())) for r in rows}
            if binned and self.usable:
                self.stored = {r: self.bin(value) for r, value in self.stored.items()}
        self.counts = {}
        for row, value in self.stored.items():
            self.counts.setdefault(value, Counter())[labels[row]] += 1
        if self.kind == "category" and categories == "profile":
            self.learn_profiles(Counter(labels[row] for row in rows))

    def learn_profiles(self, sizes):
        rows = sizes.total()
        if rows / len(self.counts) < 25:
            return
        self.profiles = {
            level: [(own[c] + 5 * sizes[c] / rows) / (own.total() + 5) for c in sizes]
            for level, own in self.counts.items()
        }
        shares = {level: own.total() / rows for level, own in self.counts.items()}
        mean = sum(shares[a] * shares[b] * self.gap(a, b) for a in shares for b in shares)
        self.spread = mean / (2 * (1 - sum(share**2 for share in shares.values())))

    def gap(self, a, b):
        return sum(abs(x - y) for x, y in zip(self.profiles[a], self.profiles[b], strict=True))

    def learn_curve(self, known):
        knots = sorted(set(known))
        middles = {v: sum(x < v for x in known) + known.count(v) / 2 for v in knots}
        ranks = [middles[value] for value in known]

        def standard(value, values):
            return (value - statistics.fmean(values)) / statistics.pstdev(values)

        def curve(value):
            inside = min(max(value, knots[0]), knots[-1])
            if len(knots) == 2:
                return (value + inside - 2 * knots[0]) / (knots[1] - knots[0]) - 1
            low, high = next(pair for pair in pairwise(knots) if pair[0] <= inside <= pair[1])
            rank = middles[low] + (middles[high] - middles[low]) * (inside - low) / (high - low)
            return (standard(value, known) + standard(rank, ranks)) / 2

        self.usable = len(knots) > 1
        self.curve = curve if self.usable else None

    def learn_scale(self, known, scaling):
        self.origin, self.spread = 0, 1
        if scaling == "rank":
            self.learn_curve(known)
        elif self.kind == "ordinal":
            self.spread = max(1, len(self.levels) - 1)
        elif scaling != "none" and min(known) == max(known):
            self.usable = False
        elif scaling == "minmax":
            self.origin, self.spread = min(known), max(known) - min(known)
        elif scaling == "zscore":
            self.origin, self.spread = statistics.mean(known), statistics.stdev(known)

    def bin(self, value):
        if self.kind == "ordinal":
            return value
        return min(9, max(0, math.floor(10 * (value - self.origin) / self.spread + 1e-9)))

    def read(self, value):
        """A query's value, or None if it counts as blank."""
        if math.isnan(value) or not self.usable:
            return None
        if self.kind != "number" and value >= len(self.levels):
            return None
        if self.kind == "category":
            value = self.levels[int(value)]
        elif self.binned:
            value = self.bin(value)
        else:
            return self.curve(value) if self.curve else value
        return value if value in self.counts else None

    def differences(self, x, q):
        if self.kind != "category" and not self.binned:
            return [abs(x - q) / self.spread]
        if self.categories == "profile":
            return [self.gap(x, q) / self.spread if self.profiles else 2.0 * (x != q)]
        if self.categories == "match":
            return [float(x != q)]
        if self.categories == "dummy":
            first = min(level for level in self.counts if level != BLANK)
            return [abs((x == level) - (q == level)) for level in self.counts if level != first]
        of_x, of_q = self.counts[x], self.counts[q]
        return [
            math.fsum(abs(of_x[c] / of_x.total() - of_q[c] / of_q.total()) for c in of_x | of_q)
        ]

    def vector(self, value):
        if self.kind == "category":
            return [float(value == level) for level in self.counts]
        return [(value - self.origin) / self.spread]


class Oracle:
    def __init__(self, dataset, settings, rows=None, scale_rows=None, taper=2):
        self.taper = taper
        self.dataset, self.labels = dataset, dataset.labels.tolist()
        labelled = [row for row, label in enumerate(self.labels) if label >= 0]
        self.rows = labelled if rows is None else [int(row) for row in rows]
        self.name, self.power = str(settings.distance), settings.power
        self.votes, self.rote = str(settings.votes), settings.rote
        scaling, categories = str(settings.scaling), str(settings.categories)
        weights = dict(settings.weights)
        if settings.auto:  # The caller passes the learned weights and k among the settings.
            self.name, self.votes, scaling, categories = "manhattan", "tapered", "rank", "profile"
        elif self.rote:
            self.name, self.votes, scaling, categories = "manhattan", "equal", "none", "match"
            weights = {}
        elif self.name == "gower":
            scaling, categories = "minmax", "match"
        elif self.name == "pebls":
            scaling, categories = "minmax", "mvdm"
        binned = self.name == "pebls"
        odd = [k for k in (1, 3, 5) if k * k <= len(labelled)]
        self.k = settings.k or (1 if binned else max(odd))
        scale_rows = self.rows if scale_rows is None else scale_rows
        self.weights = [weights.get(feature.name, 1) for feature in dataset.features]
        self.columns = [
            Column(feature, self.labels, self.rows, scale_rows, scaling, categories, binned)
            for feature in dataset.features
        ]
        self.exemplar = dict.fromkeys(self.rows, 1)
        if binned and settings.exemplar_weights:
            self.exemplar = self.exemplar_weights()

    def exemplar_weights(self):
        uses, correct = Counter(), Counter()
        for row in self.rows:
            query = self.read([float(feature.values[row]) for feature in self.dataset.features])
            if query:
                distances = {r: self.distance(query, r) for r in self.rows if r != row}
                for other in self.nearest(distances, 1):
                    uses[other] += 1
                    correct[other] += self.labels[other] == self.labels[row]
        return {row: (1 + uses[row]) / (1 + correct[row]) for row in self.rows}

    def read(self, query):
        values = {j: self.columns[j].read(float(value)) for j, value in enumerate(query)}
        return {j: value for j, value in values.items() if value is not None and self.weights[j]}

    def distance(self, query, row):
        if self.name == "cosine":
            return self.cosine(query, row)
        terms = [
            (self.weights[j], difference)
            for j, value in query.items()
            for difference in self.columns[j].differences(self.columns[j].stored[row], value)
        ]
        if self.name == "chebyshev":
            return max((w * d for w, d in terms), default=0)
        if self.name == "gower":
            return math.fsum(w * d for w, d in terms) / math.fsum(w for w, _ in terms)
        if self.name == "pebls":
            return self.exemplar[row] * math.fsum(w * d**2 for w, d in terms)
        p = {"euclidean": 2, "manhattan": 1, "minkowski": self.power}[self.name]
        return math.fsum(w * d**p for w, d in terms) ** (1 / p)

    def cosine(self, query, row):
        a, b = [], []
        for j, value in query.items():
            column, root = self.columns[j], math.sqrt(self.weights[j])
            a += [root * part for part in column.vector(value)]
            b += [root * part for part in column.vector(column.stored[row])]
        lengths = math.hypot(*a) * math.hypot(*b)
        if lengths == 0:
            return 1.0
        distance = 1 - math.fsum(x * y for x, y in zip(a, b, strict=True)) / lengths
        return 0.0 if distance < 1e-12 else distance

    @staticmethod
    def nearest(distances, k):
        kth = max(sorted(distances.values())[:k], default=0)
        return [row for row, d in distances.items() if d <= kth or close(d, kth)]

    def answer(self, values):
        query = self.read(values)
        answer = Answer(used=sorted(query))
        if not query:
            return answer
        distances = answer.distances = {row: self.distance(query, row) for row in self.rows}
        if self.rote:
            answer.rows = [row for row in self.rows if distances[row] == 0]
        else:
            answer.rows = self.nearest(distances, self.k)
        if not answer.rows:
            return answer

        exponent = {"inverse": 1, "inverse-square": 2}.get(self.votes, 0)
        if self.votes == "tapered":
            beyond = min(
                (d for r, d in distances.items() if r not in answer.rows), default=math.inf
            )
            answer.weights = {
                r: (1.0001 - distances[r] / (beyond + 1e-6)) ** self.taper for r in answer.rows
            }
        elif exponent and any(distances[row] == 0 for row in answer.rows):
            answer.weights = {row: float(distances[row] == 0) for row in answer.rows}
        else:
            answer.weights = {row: 1 / distances[row] ** exponent for row in answer.rows}
        voters = {}
        for row in answer.rows:
            if answer.weights[row]:
                voters.setdefault(self.labels[row], []).append(row)
        totals = {c: math.fsum(answer.weights[row] for row in rows) for c, rows in voters.items()}
        answer.shares = {c: total / sum(totals.values()) for c, total in totals.items()}
        leaders = [c for c in totals if close(totals[c], max(totals.values()))]
        answer.tie = len(leaders) > 1
        means = {c: statistics.fmean(distances[row] for row in voters[c]) for c in leaders}
        leaders = [c for c in leaders if close(means[c], min(means.values()))]
        sizes = Counter(self.labels[row] for row in self.rows)
        answer.prediction = min(leaders, key=lambda c: (-sizes[c], self.dataset.classes[c]))
        return answer
