"""A sample assignment, and a simulated class that makes mistakes which it does not declare."""

import json
import math

SOURCE = """
import numpy as np
from gengrader import Array, Assignment, Choice, Class, Count, Function, Mistake, Number, Table


def variance(xs):
    return float(np.var(xs, ddof=1))


class Scaler:
    def fit(self, xs):
        self.low, self.high = min(xs), max(xs)
        return self

    def transform(self, xs):
        return (np.asarray(xs) - self.low) / (self.high - self.low)


def use(cls, xs):
    return cls().fit(xs).transform(xs)


def cases(rng):
    return [(rng.normal(3, 2, size),) for size in range(2, 18)]


def draw(rng):
    p = round(rng.uniform(0.05, 0.45), 3)
    return {"n": rng.integers(5, 25), "p": p, "scale": round(rng.uniform(3, 90), 2)}


def solve(it):
    return {
        "spread": it.scale * it.p * (1 - it.p),
        "share": it.p / 1.7,
        "pairs": it.n * (it.n - 1) // 2,
        "ends": [it.p, it.scale, -it.n],
        "grid": [[it.p, it.n], [it.scale, np.nan]],
        "kind": "mean",
    }


assignment = Assignment(
    title="Survey (sample)",
    statement="Your n is {{ n }}.",
    draw=draw,
    solve=solve,
    questions=[
        Function(variance, 20, "The sample variance.", cases=cases, seconds=1),
        Class(Scaler, 20, "Scales to 0..1.", cases=cases, use=use, seconds=1),
        Number("spread", 10, "scale × p × (1 − p)."),
        Number("share", 10, "p / 1.7."),
        Count("pairs", 10, "The pairs among n.", after=["share"]),
        Array("ends", 10, "p, scale and −n."),
        Table("grid", 10, "A table.", row_name="row", rows=["a", "b"], columns=["x", "y"]),
        Choice(
            "kind",
            10,
            "Which one?",
            options=["mean", "median", "mode", "range"],
            shuffle=True,
            feedback={"range": "That is a spread."},
        ),
    ],
    mistakes=[Mistake("root", "That is the deviation.", variance=lambda xs: np.std(xs, ddof=1))],
)
"""

# Each mistake, in styles that share no line.
VARIANCES = {
    "right": ["return np.var(xs, ddof=1)"],
    "declared": ["return np.std(xs, ddof=1)"],
    "divides by n": [
        "return np.var(xs)",
        "m = sum(xs) / len(xs)\n    return sum((x - m) ** 2 for x in xs) / len(xs)",
        "return np.mean(np.square(xs)) - np.mean(xs) ** 2",
        "return float(np.var(np.float32(xs)))",
    ],
    "not centred": [
        "return np.dot(xs, xs) / (len(xs) - 1)",
        "total = 0\n    for x in xs:\n        total += x * x\n    return total / (len(xs) - 1)",
    ],
    "absolute": [
        "return np.abs(xs - xs.mean()).sum() / (xs.size - 1)",
        "return round(sum(abs(x - np.mean(xs)) for x in list(xs)) / (len(xs) - 1), 8)",
    ],
    "runs off the end": [
        "return sum(xs[i] for i in range(len(xs) + 1))",
        "last = xs[len(xs)]\n    return last",
    ],
    "fails on long input": [
        "[0, 0, 0, 0, 0][len(xs)]\n    return np.var(xs, ddof=1)",
        "return np.var(xs, ddof=1) if len(xs) < 5 else xs[99]",
    ],
}
RANDOM = "return np.var(xs, ddof=1) + np.random.normal()"

# From the key and the instance's values.
SPREADS = {
    "Twice the key": lambda key, it: 2 * key,
    "The square root of the key": lambda key, it: math.sqrt(key),
    "The key divided by ln 2": lambda key, it: key / math.log(2),
    "The key times (n/(n − 1))": lambda key, it: key * it["n"] / (it["n"] - 1),
    "The key divided by √n": lambda key, it: key / math.sqrt(it["n"]),
    "The key of `share`": lambda key, it: it["p"] / 1.7,
    "About 3.7 times the key": lambda key, it: 3.7 * key,
    "The negative of the key": lambda key, it: -key,
}


def write(course, id="survey", source=SOURCE):
    (folder := course / id).mkdir(parents=True, exist_ok=True)
    (folder / "assignment.py").write_text(source)
    (course / "course.toml").write_text("assignments = []")
    return folder


def spread_of(it):
    return it["scale"] * it["p"] * (1 - it["p"])


def values_of(student, id="survey", **options):
    return json.loads(student.handout(id, **options)["instance.json"])


def work(variance=None, **answers):
    files = {"answers.yaml": "".join(f"{id}: {it}\n" for id, it in answers.items()).encode()}
    code = f"import numpy as np\n\n\ndef variance(xs):\n    {variance}\n"
    return files | ({"solution.py": code.encode()} if variance else {})
