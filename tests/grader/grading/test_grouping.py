"""Wrong answers that no declared mistake explains, in a simulated class."""

import collections
import json
import math
import random

import numpy as np
import pytest

from gengrader.assignments.issuing import issue
from gengrader.assignments.loading import load_assignment
from gengrader.core.instance import Instance, store
from gengrader.grading.examining import examine
from gengrader.grading.grouping import Given, group
from gengrader.kinds.base.relations import Surroundings, relate
from support import survey
from support.survey import RANDOM, SPREADS, VARIANCES, spread_of, work


@pytest.fixture(scope="module")
def assignment(tmp_path_factory):
    return load_assignment(survey.write(tmp_path_factory.mktemp("course")))


@pytest.fixture(scope="module")
def traits_of(assignment, sandbox):
    instances = [store(issue(assignment, seed)) for seed in range(4)]

    def traits_of(id, files, seed=0):
        stored = instances[seed % 4]
        files = files(json.loads(stored.parameters)) if callable(files) else files
        found = examine(assignment, stored, files, [id], seed, sandbox).get(id)
        return found and found.traits

    return traits_of


def described(answers):
    return {trait.words.en: ats for trait, ats in group(answers).items()}


def number(value, key, is_whole=False, others=(), **values):
    around = Surroundings(Instance(values), {id: np.array([it]) for id, it in others})
    return relate(np.array([value], float), np.array([key], float), around, is_whole=is_whole)


def simulated(seed, planted, noisy):
    """Each answer has three digits. Half the noise is near the key, and half anywhere."""
    rng, answers = random.Random(seed), []
    made = [name for name in SPREADS for _ in range(planted)] + [None] * noisy
    for owner, name in enumerate(made):
        it = {"n": rng.randrange(5, 25), "p": rng.uniform(0.05, 0.45), "scale": rng.uniform(3, 90)}
        key = spread_of(it)
        noise = math.exp(rng.choice([-1, 1]) * (0.007 + abs(rng.gauss(0, rng.choice([0.2, 2])))))
        value = float(f"{SPREADS[name](key, it) if name else key * noise:.3g}")
        answers.append(Given(owner, number(value, key, others=[("share", it["p"] / 1.7)], **it)))
    return made, answers


def outcome(seed, planted, noisy):
    made, answers = simulated(seed, planted, noisy)
    tally = collections.Counter(planted=planted * len(SPREADS), noise=noisy)
    for words, ats in described(answers).items():
        # Three digits leave the last one of a bare ratio in doubt.
        name = "About 3.7 times the key" if words[:9] in ("About 3.6", "About 3.7") else words
        own = sum(made[at] == name for at in ats)
        tally["found" if own else "false"] += 1
        tally["grouped"] += own
        tally["strays"] += sum(made[at] is None for at in ats)
    return tally


@pytest.mark.parametrize("seed", range(2))
def test_planted_mistakes_are_found_among_noise(seed):
    tally = outcome(seed, planted=12, noisy=100)
    assert (tally["found"], tally["false"]) == (len(SPREADS), 0)
    assert tally["grouped"] >= 0.9 * tally["planted"]


def test_noise_alone_makes_no_group_though_some_of_it_hits_a_relation():
    _, answers = simulated(0, planted=0, noisy=800)
    hits = collections.Counter(label for it in answers for label in it.traits.hits)
    assert sum(count > 1 for count in hits.values()) > 5
    assert described(answers) == {}


@pytest.mark.parametrize(
    ("words", "wrong"),
    [
        ("Half the key", lambda key: key / 2),
        ("100 times the key, as in a percentage", lambda key: key * 100),
        ("The key divided by 1,000", lambda key: key / 1000),
        ("1 divided by the key", lambda key: 1 / key),
        ("The square of the key", lambda key: float(f"{key:.3g}") ** 2),
        ("1 minus the key", lambda key: 1 - float(f"{key:.3g}")),
        ("The key times ln 10", lambda key: key * math.log(10)),
        ("The key, with too few digits", lambda key: round(key, 1)),
        ("0, whatever the key", lambda key: 0),
        ("About -7 times the key", lambda key: -7 * key),
    ],
)
def test_a_relation_is_named(words, wrong):
    keys = [0.12345, 0.35714, 0.71429, 0.98765]
    answers = [Given(at, number(float(f"{wrong(it):.3g}"), it)) for at, it in enumerate(keys)]
    assert described(answers) == {words: [0, 1, 2, 3]}


def test_an_answer_is_in_the_simplest_of_its_groups_and_makes_none_by_coincidence():
    times_n = [Given(at, number(1.234 * n, 1.234, n=n)) for at, n in enumerate([2, 2, 2, 3, 7, 9])]
    assert described(times_n) == {"The key times n": [0, 1, 2, 3, 4, 5]}
    twice = [Given(10 + n, number(2.468, 1.234, n=n)) for n in (5, 6, 8)]
    assert described(times_n + twice) == {
        "Twice the key": [0, 1, 2, 6, 7, 8],
        "The key times n": [3, 4, 5],
    }


def test_counts_that_are_off_by_one_are_a_group_and_scattered_ones_are_not():
    rng = random.Random(1)
    keys = [rng.randrange(10, 60) for _ in range(200)]
    steps = [rng.choice([-1, 1]) * rng.randrange(1, 9) for _ in keys]
    noise = [Given(at, number(it + steps[at], it, True)) for at, it in enumerate(keys)]
    assert described(noise) == {}
    planted = [Given(-at - 1, number(it - 1, it, True)) for at, it in enumerate(keys[:30])]
    assert list(described(noise + planted)) == ["One less than the key"]


@pytest.mark.parametrize(
    ("words", "pairs"),
    [
        ("Twice the key", [(20, 10), (30, 15)]),
        ("The answer 17, for the same key", [(17, 12), (17, 12)]),
        ("Twice the key", [(2.47, 1.234), (7.0, 3.5), (9.5, 4.6)]),
        ("The square root of the key", [(0.906, 0.82), (0.922, 0.85)]),
        ("About 3.46 times the key", [(42.7, 12.345), (42.7, 12.345)]),
    ],
)
def test_two_students_are_a_group_in_a_small_class(words, pairs):
    answers = [Given(at, number(*it, isinstance(it[1], int))) for at, it in enumerate(pairs)]
    assert described(answers) == {words: [0, 1]}


def test_one_student_who_repeats_an_answer_is_no_group():
    assert group([Given(1, number(it * 1.234, 1.234)) for it in [2, 3.7] * 9]) == {}


def test_arrays_and_tables_need_one_relation_throughout(traits_of):
    def ends(*factors):
        return lambda it: work(
            ends=list(np.multiply([it["p"], it["scale"], -it["n"]], factors).tolist())
        )

    def grid(it):
        return {"outputs/grid.csv": f"row,x,y\na,{-it['p']},{-it['n']}\nb,{-it['scale']},".encode()}

    assert traits_of("ends", ends(2, 2, 2)).each[0].label == "twice"
    assert traits_of("ends", ends(2, 2, 1)).each == []
    assert traits_of("ends", work(ends=[1, 2])).each == []
    assert traits_of("ends", ends(1, 1, 1)) is None
    assert traits_of("grid", grid).each[0].label == "negative"


def test_options_are_grouped_whatever_their_order_unless_they_have_a_hint(traits_of):
    answers = [Given(at, traits_of("kind", work(kind="mode"), at)) for at in range(4)]
    assert described(answers) == {"Picked: mode": [0, 1, 2, 3]}
    assert traits_of("kind", work(kind="range")) is None


def test_code_is_grouped_by_what_it_does(traits_of):
    planted = {name: it for name, it in VARIANCES.items() if len(it) > 1}
    made = [(name, body) for name, bodies in planted.items() for body in bodies]
    made += [(None, f"return np.var(xs) * {1 + at / 1000}") for at in range(1, 5)]
    made += [(None, RANDOM), (None, "return np.var(xs) if len(xs) < 17 else 0")]
    # One is wrong only on inputs that no probe has.
    made += [(None, "return np.var(xs, ddof=1) if len(xs) < 99 else 0"), (None, RANDOM)] * 2
    answers = [Given(at, traits_of("variance", work(it), at)) for at, (_, it) in enumerate(made)]
    found = [[made[at][0] for at in ats] for ats in group(answers).values()]
    assert found == [[name] * len(bodies) for name, bodies in planted.items()]


def test_classes_are_grouped_too(traits_of):
    template = "class Scaler:\n    def fit(self, xs):\n        return self\n"
    template += "    def transform(self, xs):\n        return {}\n"
    bodies = ["xs / xs.max()", "[x * (1 / max(xs)) for x in xs]", "xs - xs.min()"]
    files = [{"solution.py": template.format(it).encode()} for it in bodies]
    answers = [Given(at, traits_of("Scaler", it, at)) for at, it in enumerate(files)]
    assert described(answers) == {"Code that gives the same wrong results": [0, 1]}
