"""Sample work for the search for similar work. A model wrote all of it."""

from pathlib import Path

# Twelve answers to hoeffding-bound. The first two are the textbook's.
INDEPENDENT = [
    "# " + each
    for each in Path(__file__).with_name("independent_solutions.txt").read_text().split("#### ")[1:]
]

DISTINCTIVE = """\
import math

def series_exp(power):
    halvings = max(0, math.frexp(power)[1] + 4)
    term, total = 1.0, 1.0
    small = power / 2**halvings
    for k in range(1, 25):
        term = term * small / k
        total += term
    return total ** (2**halvings)

def tail_bound(n, epsilon, m=1):
    return min(1.0, 2 * m * series_exp(-2 * n * epsilon**2))

def confidence_width(n, delta, m=1):
    left, right = 0.0, 64.0
    target = math.log(delta) - math.log(m + m)
    while right - left > 1e-14 * right:
        third = left + (right - left) / 3
        if -2 * n * third * third > target:
            left = third
        else:
            right = third
    return right

def sample_size(epsilon, delta, m=1):
    return math.ceil(math.log(2 * m / delta) / (2 * epsilon**2))

def selection_failure_rate(errors, true_error, width):
    marks = "".join("x" if true_error - min(row) > width else "." for row in errors)
    return marks.count("x") / len(marks)
"""

DISGUISED = '''\
"""All my own work."""
from math import ceil, frexp, log


def selection_failure_rate(errors, true_error, width):
    # One letter for each repeat.
    s = ''.join('F' if true_error - min(r) > width else '-'
                for r in errors)
    return s.count('F')/len(s)


def sample_size(epsilon, delta, m=1):
    return ceil(log(2*m/delta)/(2*epsilon**2))


def confidence_width(n: int, delta: float, m: int = 1) -> float:
    """Narrows an interval."""
    goal: float = log(delta)-log(m+m)
    a, b = 0, 64
    while b-a > 1e-14*b:  # Until it is tight.
        c = a+(b-a)/3
        if -2*n*c*c > goal: a = c
        else: b = c
    return b


def tail_bound(n, epsilon, m=1):
    return min(1, 2*m*my_exponential(-2*n*epsilon**2))


def my_exponential(z):
    t, acc = 1, 1
    h = max(0, frexp(z)[1]+4)
    u = z/2**h
    for i in range(1, 25):
        t *= u/i
        acc = acc+t
    return acc**(2**h)
'''

PARAGRAPHS = {
    "en": [
        "My degree nine polynomial threaded every training point like beads on a wire. Between "
        "those points it swung far above anything the target ever reaches. Adding forty more "
        "examples calmed the swings more than any penalty that I tried. So I would spend the budget "
        "on collecting data before touching the model again.",
        "So I would spend the money on collecting data before touching the model again. Adding "
        "forty more samples calmed the swings more than any penalty that I tested. My degree nine "
        "polynomial threaded each training point like beads on a wire. Between those points it "
        "swung well above anything the target ever reaches.",
        "The validation error is lowest at degree three, and the training error keeps falling after "
        "that. The model with high degree has a large variance, so I would collect more data.",
    ],
    "ko": [
        "구차 다항식은 철사에 구슬을 꿰듯 모든 훈련 점을 지나갔다. 그 점들 사이에서는 목표 함수가 닿지 "
        "않는 높이까지 크게 출렁였다. 예제를 마흔 개 더하자 내가 시도한 어떤 벌점보다 출렁임이 빨리 "
        "잦아들었다. 그래서 모델을 다시 손보기 전에 자료 수집에 예산을 쓰겠다.",
        "그래서 모델을 다시 손보기 전에 자료 수집에 비용을 쓰겠습니다. 예제를 마흔 개 더하니 제가 시도한 "
        "어떤 벌점보다도 출렁임이 빨리 잦아들었습니다. 구차 다항식이 철사에 구슬을 꿰듯이 모든 훈련 "
        "점들을 지나갔습니다. 그 점들 사이에서 목표 함수가 닿지 않는 높이까지 심하게 출렁였습니다.",
        "검증 오차는 삼차에서 가장 낮고 훈련 오차는 그 뒤로도 계속 줄어든다. 차수가 높은 모델은 분산이 "
        "크므로 자료를 더 모으는 것이 좋겠다.",
    ],
}


def original_and_copy():
    return [{"solution.py": code.encode()} for code in (DISTINCTIVE, DISGUISED)]
