"""What is no evidence in any class, however small: what the assignment gives, and common idiom."""

import re
from collections import Counter
from collections.abc import Iterator

from gengrader.assignments.assignment import Assignment
from gengrader.assignments.issuing import issue
from gengrader.core.decoding import decode
from gengrader.core.text import LANGUAGES, as_text
from gengrader.functions.model_code import model_code
from gengrader.handout.examples import example_tests, loader
from gengrader.handout.starter import starter
from gengrader.handout.statement import statement
from gengrader.verify.samples import honest_solutions
from genserver.workers.similarity.code import code_passages, source_of
from genserver.workers.similarity.phrases import digests
from genserver.workers.similarity.prose import prose_passages

_FENCED = re.compile(r"^ *```\w*\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
_IDIOMS = """
import numpy as np
for i in range(len(a)): a.append(a[i])
for i in range(a.shape[0]): a[i] = a[i, :]
for i in range(1, n + 1): a[i] += a[i][j]
for i, x in enumerate(a): a.append(x)
for x, y in zip(a, b): n += 1
a = [x for x in a]
a = [x for i in range(n)]
a = np.array([f(x) for x, y in zip(a, b)])
a = np.asarray(a, dtype=float)
a = np.array(a)
a = np.zeros((len(a), len(b)))
a = np.zeros((n, m))
a = np.mean((a - b) ** 2)
a = np.mean(a, axis=0)
a = a.mean(axis=1)
a = np.sum(a, axis=1)
n = len(a)
n = a.shape[0]
n, m = a.shape
best = float("inf")
if best is None or x < best: best, at = x, i
rng = np.random.default_rng(0)
a = data["a"]
with open("a") as file: a = json.load(file)
raise ValueError("")
return a[int(np.argmin(b))]
return np.array(a)
return float(a), float(b), float(c)
return a, b, c
return n / len(a)
"""


def given_phrases(assignment: Assignment) -> set[int]:
    texts = list(_texts(assignment))
    blocks = [block for text in texts for block in _FENCED.findall(text)]
    found = {phrase for text in texts for phrase in digests(prose_passages(text))}
    for source in (_IDIOMS, *blocks, *_code(assignment)):
        found |= _phrases_of(source, assignment)
    # A way that the author took twice is the usual one. One odd method may still be copied.
    ways = Counter(
        phrase
        for path in honest_solutions(assignment)
        for phrase in _phrases_of(decode(path.read_bytes()), assignment)
    )
    return found | {phrase for phrase, count in ways.items() if count > 1}


def _phrases_of(source: str, assignment: Assignment) -> set[int]:
    graded = [function.id for function in assignment.functions]
    return digests(code_passages({"": source}, graded)[""])


def _texts(assignment: Assignment) -> Iterator[str]:
    instance = issue(assignment, 0)
    for language in LANGUAGES:
        yield statement(assignment.as_asked(instance), instance, language)
        for question in assignment.questions:  # Also those of an exam that this instance lacks.
            yield as_text(question.prompt).pick(language)
            yield from question.starter_files(language).values()
    for name, path in assignment.shipped.items():
        if name.endswith((".md", ".txt")):
            yield decode(path.read_bytes()[:200_000])


def _code(assignment: Assignment) -> Iterator[str]:
    if assignment.has_script:
        yield from (starter(assignment, language) for language in LANGUAGES)
    if assignment.functions:
        yield example_tests(assignment, "en")
        yield loader(assignment, "en")
    yield from (model_code(function, assignment.folder) for function in assignment.functions)
    for name, path in assignment.shipped.items():
        if name.endswith((".py", ".ipynb")):
            yield source_of(name, path.read_bytes())
