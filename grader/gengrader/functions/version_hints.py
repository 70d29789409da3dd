"""Recognising an error that comes from a difference of versions, and naming the replacement."""

import re
import sys

from gengrader.core.text import Text, quoted
from gengrader.sandbox.packages import LIBRARIES, versions
from gengrader.sandbox.protocol import Failure

_KNOWN = Text(
    "This is a difference of versions: the server runs {versions}. Use `{replacement}` instead.",
    "버전 차이로 생긴 오류입니다. 서버의 버전은 {versions}입니다. 대신 쓸 것: `{replacement}`",
)
_POSSIBLE = Text(
    "If this line runs on your computer, it is a difference of versions: the server runs {versions}.",
    "본인의 컴퓨터에서는 이 줄이 실행된다면 버전 차이 때문입니다. 서버의 버전은 {versions}입니다.",
)

# What the error says, the library, and what to write. Names that could simply be put back were.
_REPLACEMENTS = [
    ("Unable to avoid copy while creating an array", "numpy", "np.asarray(x)"),
    ("`newbyteorder` was removed", "numpy", "x.view(x.dtype.newbyteorder())"),
    (r"was removed in the NumPy [\d.]+ release\. Use `([^`]+)`", "numpy", r"\1"),
    (
        r"sklearn\.(cross_validation|grid_search|learning_curve)'",
        "sklearn",
        "sklearn.model_selection",
    ),
    (r"name '(cross_validation|grid_search)' from 'sklearn'", "sklearn", "sklearn.model_selection"),
    (r"'joblib' from 'sklearn|sklearn\.externals\.joblib", "sklearn", "import joblib"),
    ("keyword argument 'normalize'", "sklearn", "make_pipeline(StandardScaler(), model)"),
    (r"OneHotEncoder.* argument 'sparse'", "sklearn", "sparse_output="),
    ("keyword argument 'base_estimator'", "sklearn", "estimator="),
    (r"(Perceptron|SGD\w+)\..* argument 'n_iter'", "sklearn", "max_iter="),
    ("attribute 'get_feature_names'", "sklearn", "get_feature_names_out()"),
    ("'penalty' parameter .* Got 'none'", "sklearn", "penalty=None"),
    ("'loss' parameter .* Got 'log'", "sklearn", "loss='log_loss'"),
    ("'loss' parameter .* Got 'squared_loss'", "sklearn", "loss='squared_error'"),
    ("keyword argument 'sym_pos'", "scipy", "assume_a='pos'"),
    (
        r"scipy\.misc.*'derivative'|'derivative' from 'scipy\.misc",
        "scipy",
        "scipy.differentiate.derivative",
    ),
    ("`interp2d` has been removed", "scipy", "RegularGridInterpolator"),
    (
        r"'(DataFrame|Series)' object has no attribute '(as_matrix|get_values)'",
        "pandas",
        ".to_numpy()",
    ),
    (r"'(DataFrame|Series)' object has no attribute 'ix'", "pandas", ".loc[] / .iloc[]"),
    (r"module 'pandas' has no attribute 'col'", "pandas", "lambda df: df[name]"),
    ("keyword argument 'normed'", "matplotlib", "density="),
    (r"keyword argument 'base[xy]'", "matplotlib", "base="),
]
_MISSING_NAME = re.compile(
    r"(?:module|name '\w+' from|No module named) '(\w+)|(?:removed|deprecated) in (?:the )?(\w+)"
)
_TEMPLATE_STRING = re.compile(r"""\bt['"]""")


def on_versions(failure: Failure) -> Text | None:
    for pattern, package, replacement in _REPLACEMENTS:
        if match := re.search(pattern, failure.error):
            words = match.expand(replacement)
            return _KNOWN.format(versions=_version_of(package), replacement=quoted(words, 80))
    if failure.kind == "syntax" and _TEMPLATE_STRING.search(failure.code):
        return _KNOWN.format(versions=_version_of(""), replacement='f"..."')
    if "unexpected keyword argument" in failure.error:
        return _POSSIBLE.format(versions=", ".join(versions()))
    match = _MISSING_NAME.search(failure.error)
    package = (match[1] or match[2]).lower() if match else ""
    is_ours = package in LIBRARIES or package in sys.stdlib_module_names
    return _POSSIBLE.format(versions=_version_of(package)) if is_ours else None


def _version_of(package: str) -> str:
    """Python's own, unless it is a library."""
    return dict(zip(["", *LIBRARIES], listed := versions(), strict=True)).get(package, listed[0])
