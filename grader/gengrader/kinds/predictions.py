"""Predictions for secret targets: a public part gives feedback, and a private part the points."""

import dataclasses
import functools
import itertools
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from gengrader.core.errors import AssignmentError
from gengrader.core.instance import Instance
from gengrader.core.mistakes import CRASHES, Variant
from gengrader.core.result import Check, Sealed, Verdict, make_check, max_points_of
from gengrader.core.text import Text, join, quoted
from gengrader.kinds.base.answer import Answer, AnswerSources, Context, answers_among
from gengrader.kinds.base.question import FILES_SECTION, FormField, Question
from gengrader.parsing.predictions import LARGEST, Prediction, Wanted, as_label, read_predictions
from gengrader.parsing.reading import Reading, Unreadable

MAX_TARGETS = 20_000

_SUREST = 1e-6  # How near a probability may come to 0 or 1.
_SHOWN = 5

Loss = Callable[[Any, Any], Any]


class _Metric(NamedTuple):
    name: Text | str
    loss: Loss
    loss_range: float | None = None


def _log_loss(predictions: Any, targets: Any) -> Any:
    chances = np.where(targets > 0, predictions, 1 - predictions)
    return -np.log(np.clip(chances, _SUREST, 1))


_METRICS = {
    "mse": _Metric(Text("mean squared error", "평균 제곱 오차"), lambda p, y: (p - y) ** 2),
    "mae": _Metric(Text("mean absolute error", "평균절대오차"), lambda p, y: abs(p - y)),
    "error_rate": _Metric(Text("error rate", "오분류율"), np.not_equal, 1),
    "log_loss": _Metric(Text("log loss", "로그 손실"), _log_loss, -float(np.log(_SUREST))),
}

_FORMAT = Text(
    "One prediction on each line, in the order of the examples.",
    "예제의 순서대로 한 줄에 예측값을 하나씩 씁니다.",
)
_NOTE = Text(
    "`{id}` takes {count} predictions. A header and an id column are optional. It is scored by "
    "{metric}{cap}. {when} that on {public} of the examples, the public part. The points "
    "come from the other {private}, the private part, and stay hidden until the assignment closes. "
    "You match a baseline if your private error is at most {margin:g}% above its own. "
    "Points, by the best one that you match: {steps}.",
    "`{id}`에는 예측값 {count}개를 냅니다. 머리글과 id 열은 있어도 되고 없어도 됩니다. 평가 지표는 "
    "{metric}{cap}입니다. {when} 예제 {public}개(공개 부분)에서의 오차를 알려 줍니다. 점수는 나머지 "
    "{private}개(비공개 부분)로 매기며, 과제가 마감될 때까지 공개하지 않습니다. 비공개 오차가 기준 모델의 "
    "오차보다 {margin:g}% 넘게 크지 않으면 그 기준에 도달한 것입니다. 기준별 점수: {steps}.",
)
_EACH_ATTEMPT = Text("Each attempt shows", "제출할 때마다")
_AFTER_AN_EXAM = Text("Once marks are released, you see", "점수가 공개된 뒤에")
_CAP = Text(", with each example's loss capped at {cap:g}", "(예제별 손실은 최대 {cap:g})")
_STEP = Text("{points:g} for {name}", "{name} {points:g}점")
_PUBLIC = Text(
    "Public part ({count} examples): {metric} {error:.4g}.",
    "공개 부분(예제 {count}개)의 {metric}: {error:.4g}",
)
_PRIVATE = Text(
    "Private part ({count} examples): {metric} {error:.4g}.",
    "비공개 부분(예제 {count}개)의 {metric}: {error:.4g}",
)
_BASELINE = Text(
    "Baseline ({name}): {error:.4g}, so at most {limit:.4g} is needed: {outcome}.",
    "기준 모델({name}): 오차 {error:.4g}, {limit:.4g} 이하이면 인정, {outcome}",
)
_MATCHED, _MISSED = Text("matched", "도달"), Text("not matched", "미달")
_NOT_LABELS = Text(
    "{file} needs classes, such as {labels}, and has `{value}`. Turn scores into classes first.",
    "{file} 파일에는 {labels} 같은 클래스가 필요한데 `{value}`이(가) 있습니다. "
    "점수를 먼저 클래스로 바꾸세요.",
)
_STRANGE_LABEL = Text(
    "Check the class `{value}`: the baselines predict only {labels}.",
    "클래스 `{value}`을(를) 확인하세요. 기준 모델이 예측하는 클래스는 {labels}뿐입니다.",
)
_NOT_CHANCES = Text(
    "{file} needs probabilities from 0 to 1, and has {value:g}.",
    "{file} 파일에는 0 이상 1 이하의 확률이 필요한데 {value:g}이(가) 있습니다.",
)


@dataclass(frozen=True)
class Predicted:
    """In a key, the predictions are the strongest baseline's, and only a key has targets."""

    predictions: tuple[Prediction, ...] = field(repr=False)
    targets: tuple[Prediction, ...] = field(default=(), repr=False)


@dataclass(frozen=True, kw_only=True)
class Predictions(Answer[Predicted]):
    """`outputs/<id>.csv`. Its key is the targets, of which `public`, chosen in secret, give feedback.

    `baselines(instance)` returns predictions by name, from the weakest to the strongest. The first
    earns nothing, and each further one that the private error matches within `margin` earns an
    equal step. `metric` is a name, or `loss(predictions, targets)` for each example, which
    `metric_name` then describes. `loss_range` caps each loss. `ids(instance)` gives the examples'
    ids, where the handout has some.
    """

    baselines: Callable[[Instance], Mapping[Any, Any]]
    public: int = 20
    metric: str | Loss = "mse"
    metric_name: Text | str = ""
    loss_range: float | None = None
    margin: float = 0.05
    ids: Callable[[Instance], Sequence[Any]] | None = None
    _instance: Instance | None = field(default=None, repr=False, compare=False)

    section = FILES_SECTION
    needs_program = True
    endings = (".csv", ".tsv", ".npy", ".xlsx", ".xls", ".ods")

    def validation_errors(
        self, questions: Sequence[Question], mistakes: Collection[str]
    ) -> Iterator[str]:
        yield from super().validation_errors(questions, mistakes)
        if not (self.metric_name if callable(self.metric) else self.metric in _METRICS):
            yield f"{self.id} needs a metric among {', '.join(_METRICS)}, or a loss and `metric_name`"
        if not callable(self.baselines) or not (self.ids is None or callable(self.ids)):
            yield f"{self.id} needs functions of the instance as `baselines` and `ids`"
        if not isinstance(self.public, int) or self.public < 1 or not 0 < self.margin < 1:
            yield f"{self.id} needs a whole `public` above 0, and a `margin` between 0 and 1"
        if self.loss_range is not None and not self.loss_range > 0:
            yield f"{self.id} needs a `loss_range` above 0"
        for other in answers_among(questions):
            if self.id in (*other.after, *other.sources):
                yield f"{other.id} cannot rest on {self.id}, whose verdict is sealed"

    # One student's question.

    def draw(self, rng: np.random.Generator) -> int:
        return int(rng.integers(1, 2**53))

    def as_asked(self, instance: Instance) -> "Predictions":
        return self if self._instance is instance else dataclasses.replace(self, _instance=instance)

    def with_mistake(self, variant: Variant) -> "Predictions":
        if self._borrowing and variant.mistake not in self._borrowing.mistakes.values():
            return self
        if not (hasattr(self.baselines, "__globals__") and variant.touches(self.baselines)):
            return self
        mistaken = dataclasses.replace(self, baselines=variant.apply_to(self.baselines))
        try:
            return mistaken if mistaken._baselines else self
        except (*CRASHES, AssignmentError):  # It gives no predictions to hand in.
            return self

    @functools.cached_property
    def _baselines(self) -> dict[Any, tuple[Prediction, ...]]:
        if self._instance is None:
            return {}
        given = self.baselines(self.own_instance(self._instance))
        if not isinstance(given, Mapping) or len(given) < 2:
            raise AssignmentError(f"{self.id} needs two or more baselines by name, weakest first")
        return {name: self._column(each, "baselines") for name, each in given.items()}

    @functools.cached_property
    def _classes(self) -> set[Prediction]:
        """Those of the baselines, since those of the targets are secret."""
        return set().union(*self._baselines.values()) if self.metric == "error_rate" else set()

    @property
    def _metric(self) -> _Metric:
        given = _Metric("", self.metric) if callable(self.metric) else _METRICS[self.metric]
        name = self.metric_name or given.name
        return _Metric(name, given.loss, self.loss_range or given.loss_range)

    def _parts(self, count: int) -> list[Any]:
        """The positions of the public examples, and of the private ones."""
        # An instance from before the question was added drew no order for it.
        seed = self.drawn_in(self._instance) if self._instance else None
        # Only the legacy generator promises the same order in every NumPy.
        legacy = np.random.RandomState(divmod(seed if isinstance(seed, int) else 0, 2**32))
        return np.split(legacy.permutation(count), [self.public])

    def _error(self, predictions: Sequence[Prediction], key: Predicted, part: Any) -> float:
        with np.errstate(all="ignore"):
            losses = self._metric.loss(np.array(predictions)[part], np.array(key.targets)[part])
        if np.shape(losses) != part.shape or np.any(np.less(losses, 0)):
            raise AssignmentError(
                f"{self.id} needs a metric with a loss of 0 or more for each example"
            )
        most = self._metric.loss_range or LARGEST**2
        return float(np.fmin(np.asarray(losses, dtype=float), most).mean())

    def _private_errors(self, key: Predicted) -> dict[Any, float]:
        _, private = self._parts(len(key.targets))
        return {name: self._error(each, key, private) for name, each in self._baselines.items()}

    def _points_for(self, matched: int) -> int:
        return max_points_of(self) * max(0, matched - 1) // (len(self._baselines) - 1)

    # The handout.

    @property
    def form_field(self) -> FormField:
        return FormField("file", _FORMAT, accept=(*self.endings, ".txt"))

    def handout_row(self) -> tuple[str, Text]:
        return self.file, join([self.prompt, _FORMAT], " ")

    def handout_notes(self, questions: Sequence[Question], packages: Sequence[str]) -> list[Text]:
        if not self._baselines:
            return []
        count = len(next(iter(self._baselines.values())))
        steps = [
            _STEP.format(name=name, points=round(self._points_for(matched) / 1000, 2))
            for matched, name in enumerate(self._baselines, start=1)
        ]
        note = _NOTE.format(
            id=self.id,
            count=count,
            when=_AFTER_AN_EXAM if self._borrowing else _EACH_ATTEMPT,
            metric=self._metric.name,
            cap=_CAP.format(cap=self.loss_range) if self.loss_range else "",
            public=self.public,
            private=count - self.public,
            margin=100 * self.margin,
            steps=join(steps, "; "),
        )
        return [note]

    # The key.

    def _column(self, values: Any, what: str) -> tuple[Prediction, ...]:
        array = np.asarray(values).squeeze()
        if array.ndim == 1 and self.metric == "error_rate" and array.dtype.kind in "OU":
            return tuple(map(as_label, array))
        if array.ndim != 1 or array.dtype.kind not in "fiub" or not np.isfinite(array).all():
            raise AssignmentError(
                f"{self.id} needs one finite number for each example in its {what}"
            )
        return tuple(array.astype(float).tolist())

    def to_value(self, solved: Any) -> Predicted:
        targets = self._column(solved, "key")
        if not self.public < len(targets) <= MAX_TARGETS:
            raise AssignmentError(
                f"{self.id} needs more targets than `public`, and at most {MAX_TARGETS:,}"
            )
        for each in self._baselines.values():
            if (len(each), type(each[0])) != (len(targets), type(targets[0])):
                raise AssignmentError(
                    f"{self.id} needs baselines as long as its key, and of its type"
                )
        if self.metric == "log_loss" and not set(targets) <= {-1, 0, 1}:
            raise AssignmentError(f"{self.id} needs targets of 0 and 1 for log_loss")
        return Predicted([targets, *self._baselines.values()][-1], targets)

    def _example_ids(self) -> list[str]:
        if not (self.ids and self._instance):
            return []
        return list(map(as_label, self.ids(self.own_instance(self._instance))))

    def snapshot(self, value: Predicted) -> Any:
        """Sums that any change of a value or of the order would show in."""
        weights = 2 + np.cos(np.arange(len(value.targets)))
        columns: list[Any] = [value.targets, value.predictions]
        if isinstance(value.targets[0], str):
            columns = [np.unique(each, return_inverse=True)[1] for each in columns]
        return np.array([len(weights), *(weights @ np.abs(np.add(it, 0.5)) for it in columns)])

    def unfairness(self, instance: Instance, key: Mapping[str, Any]) -> str | None:
        value = key[self.id]
        if self.ids and not len(set(ids := self._example_ids())) == len(ids) == len(value.targets):
            raise AssignmentError(f"{self.id} needs `ids` to give each example an id of its own")
        errors = list(self._private_errors(value).values())
        if any(
            weak <= strong * (1 + 2 * self.margin) for weak, strong in itertools.pairwise(errors)
        ):
            return f"{self.id} has a baseline that is not better than the last by twice the margin"
        _, private = self._parts(len(value.targets))
        for constant in self._constants(value.targets):
            error = self._error([constant] * len(value.targets), value, private)
            if error <= errors[1] * (1 + self.margin):
                return f"{self.id} gives points to a constant prediction"
        return None

    def _constants(self, targets: Sequence[Any]) -> list[Any]:
        if self.metric == "error_rate":
            classes, counts = np.unique(targets, return_counts=True)
            return [classes[counts.argmax()]]
        values = np.maximum(targets, 0) if self.metric == "log_loss" else np.array(targets)
        return [values.mean(), *np.quantile(values, [0.1, 0.25, 0.5, 0.75, 0.9])]

    # Reading and judging.

    def read(self, submission: AnswerSources, key: Predicted) -> Reading[Predicted] | None:
        if (file := self.file_among(submission.files)) is None:
            return None
        words = self._classes if isinstance(key.predictions[0], str) else ()
        wanted = Wanted(self.id, len(key.targets), self._example_ids(), words)
        read = read_predictions(file, submission.files[file], wanted, submission.opener)
        if self.metric == "log_loss":
            for value in (it for it in map(float, read.value) if not 0 <= it <= 1):
                raise Unreadable(_NOT_CHANCES.format(file=file, value=value))
        doubt = self._doubt_about_classes(file, read.value) if self._classes else None
        return Reading(Predicted(read.value), source=read.source, doubt=doubt)

    def _doubt_about_classes(self, file: str, values: Sequence[Prediction]) -> Text | None:
        """A class that no baseline predicts may be a rare one, so alone it is no fault."""
        strange = [value for value in values if value not in self._classes]
        if not strange:
            return None
        labels = ", ".join(f"`{_shown(it)}`" for it in sorted(self._classes)[: 2 * _SHOWN])
        scores = [it for it in strange if isinstance(it, float) and not it.is_integer()]
        if len(strange) == len(values) or scores:
            value = _shown((scores or strange)[0])
            raise Unreadable(_NOT_LABELS.format(file=file, labels=labels, value=value))
        return _STRANGE_LABEL.format(labels=labels, value=_shown(strange[0]))

    def matches(self, value: Predicted, target: Predicted) -> bool:
        """Are they one model's predictions, but for rounding?"""
        return self._agree(value.predictions, target.predictions)

    def _agree(self, one: Sequence[Any], other: Sequence[Any]) -> bool:
        if self.metric == "error_rate" or len(one) != len(other):
            return one == other
        return bool(np.allclose(one, other, rtol=0, atol=0.005 * np.std(other) + 1e-12))

    def is_changed(self, key: Predicted, mistaken: Predicted) -> bool:
        return not (self.matches(mistaken, key) and self._agree(mistaken.targets, key.targets))

    def look_alike(self, one: Predicted, other: Predicted) -> bool:
        return self.matches(one, other)

    def judge(self, reading: Reading[Predicted], context: Context) -> Check:
        key, given = context.key[self.id], reading.value
        public, _ = self._parts(len(key.targets))
        error = self._error(given.predictions, key, public)
        is_sound = any(self._agree(given.predictions, it) for it in self._baselines.values())
        check = make_check(
            self,
            "sealed",
            _PUBLIC.format(count=len(public), metric=self._metric.name, error=error),
            reading.doubt,
            mistake=None if is_sound else context.find_mistake(),
            read_as=self.show(given),
        )
        return dataclasses.replace(check, sealed=self._sealed(given, key, error))

    def _sealed(self, given: Predicted, key: Predicted, public_error: float) -> Sealed:
        _, private = self._parts(len(key.targets))
        error = self._error(given.predictions, key, private)
        lines = [_PRIVATE.format(count=len(private), metric=self._metric.name, error=error)]
        matched = 0
        for step, (name, its) in enumerate(self._private_errors(key).items(), start=1):
            limit = its * (1 + self.margin)
            matched = step if error <= limit else matched
            outcome = _MATCHED if error <= limit else _MISSED
            lines.append(_BASELINE.format(name=name, error=its, limit=limit, outcome=outcome))
        points = self._points_for(matched)
        verdict: Verdict = "partial" if points else "wrong"
        figures = {"public": public_error, "private": error}
        figures |= {"public_count": self.public, "private_count": len(private)}
        if self._metric.loss_range:
            figures["loss_range"] = self._metric.loss_range
        is_best = matched == len(self._baselines)
        return Sealed("correct" if is_best else verdict, points, join(lines), figures)

    # Showing and writing a value.

    def show(self, value: Predicted) -> str:
        return _beginning(value.predictions)

    def show_in_explanation(self, value: Predicted) -> str:
        return _beginning(value.targets)

    def show_to_markers(self, value: Predicted) -> str:
        return _beginning(value.targets)

    def show_mistaken(self, value: Predicted) -> str:
        return self.show(value)

    def write(self, value: Any) -> tuple[str, bytes]:
        values = value.predictions if isinstance(value, Predicted) else np.ravel(value).tolist()
        cells = (
            '"{}"'.format(it.replace('"', '""')) if isinstance(it, str) else it for it in values
        )
        return self.file, "".join(f"{cell}\n" for cell in ("prediction", *cells)).encode()


def _shown(value: Prediction) -> str:
    return quoted(value, 40) if isinstance(value, str) else f"{value:.4g}"


def _beginning(values: Sequence[Prediction]) -> str:
    return f"{', '.join(map(_shown, values[:_SHOWN]))}, … (n = {len(values)})"
