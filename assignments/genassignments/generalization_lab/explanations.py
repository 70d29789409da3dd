"""The working that a practice result shows."""

from gengrader import Text

TRAIN_MSE = Text(
    """For each degree and size N: fit the first N points of each of the 100 rows, take each fit's
    mean squared error on those same N points, then take the median of the 100 errors.""",
    """차수와 크기 N마다, 100개 행 각각의 앞 N개 점에 적합하고 같은 N개 점에서 평균 제곱 오차를 구한 뒤,
    그 100개 값의 중앙값을 취합니다.""",
)
VAL_MSE = Text(
    "The same fits, each measured on x_val against y_val, then the median of the 100 errors.",
    "같은 적합들의 오차를 x_val에서 y_val과 비교해 구한 뒤, 그 100개 값의 중앙값을 취합니다.",
)
SHRINKS = Text(
    """Bias² falls by {{ bias2_20 }} - {{ bias2_200 }} = {{ bias2_20 - bias2_200 }}.
    Variance falls by {{ variance_20 }} - {{ variance_200 }} = {{ variance_20 - variance_200 }}.
    A negative fall is a rise.
    More data steadies the fit, but cannot make the model more flexible.
    So variance falls severalfold, while a large bias² moves by a few percent, much of it by chance.
    Where bias² dominates, even that can be the larger amount.""",
    """bias²의 감소량: {{ bias2_20 }} - {{ bias2_200 }} = {{ bias2_20 - bias2_200 }}
    variance의 감소량: {{ variance_20 }} - {{ variance_200 }} = {{ variance_20 - variance_200 }}
    감소량이 음수이면 오히려 늘어난 것입니다.
    데이터가 늘면 적합이 안정되지만 모델의 표현력이 커지지는 않습니다.
    그래서 variance는 몇 분의 일로 줄지만, 큰 bias²는 몇 퍼센트만 달라지며 그마저 상당 부분은 우연입니다.
    bias²가 지배적인 구간에서는 그 작은 변화가 더 큰 양일 수 있습니다.""",
)
NEXT_STEP = Text(
    """At degree {{ scenario_degree }}, going from {{ scenario_size }} to 480 points
    removes {{ gains.more_data }} of the validation error.
    With 480 points, the best degree would remove {{ gains.change_model }} more. Take the larger.""",
    """{{ scenario_degree }}차에서 점을 {{ scenario_size }}개에서 480개로 늘릴 때
    검증 오차 감소량: {{ gains.more_data }}
    점 480개에서 최적 차수로 바꿀 때 추가 감소량: {{ gains.change_model }}
    더 큰 쪽을 고릅니다.""",
)


def best_degree(size: int) -> Text:
    least = f"{{{{ least_errors[{size}] }}}}"
    return Text(
        f"The least value in the column for N = {size} is {least}. An error within 1% of it also counts.",
        f"N = {size} 열의 최솟값은 {least}입니다. 오차가 이 값에서 1% 이내인 차수는 모두 정답입니다.",
    )


def approximation_error(degree: int) -> Text:
    return Text(
        f"""Fit degree {degree} to all 480 points of each row.
        Average the 100 predictions at each x_val.
        Subtract f_val, square, and average over the 2,000 points.""",
        f"""각 행의 점 480개 전부에 {degree}차 다항식을 적합합니다.
        x_val의 각 점에서 예측 100개를 평균합니다.
        f_val을 빼고 제곱한 뒤 2,000개 점에 대해 평균합니다.""",
    )


def plateau(degree: int) -> Text:
    total = f"{{{{ noise_std }}}}² + {{{{ approx_error_{degree} }}}}"
    return Text(f"Noise plus approximation error: {total}.", f"잡음과 근사 오차의 합: {total}")


def bias2(size: int) -> Text:
    return Text(
        f"""Fit degree {{{{ decomposition_degree }}}} to the first {size} points of each row.
        Average the 100 predictions at each x_eval.
        Subtract f_eval, square, and average over the 50 points.""",
        f"""각 행의 앞 {size}개 점에 {{{{ decomposition_degree }}}}차 다항식을 적합합니다.
        x_eval의 각 점에서 예측을 평균합니다.
        f_eval을 빼고 제곱한 뒤 50개 점에 대해 평균합니다.""",
    )


def variance(size: int) -> Text:
    return Text(
        f"At each x_eval, take the variance of the 100 predictions from N = {size}; average those 50.",
        f"x_eval의 각 점에서 N = {size}일 때의 예측 100개의 분산을 구하고, 그 50개 값을 평균합니다.",
    )
