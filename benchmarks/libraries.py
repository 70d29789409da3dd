"""Right work that uses scikit-learn, and the cold import that it is compared with."""

import dataclasses
import subprocess
import sys

from benchmarks.stage import BIAS_VARIANCE, COURSE, RISK, Student, timed

COLD_SKLEARN = "cold scikit-learn"

_IMPORT = "from sklearn.linear_model import LinearRegression\n"
# Each replaces functions of the usual solution.
WITH_SKLEARN = {
    RISK: """
from sklearn.metrics import accuracy_score, mean_squared_error
def empirical_risk(predictions, y):
    return mean_squared_error(y, predictions)
def random_label_accuracy(X, labels):
    model = LinearRegression(fit_intercept=False).fit(X, labels)
    return accuracy_score(labels, np.sign(model.predict(X)))
""",
    BIAS_VARIANCE: """
from sklearn.preprocessing import PolynomialFeatures
def fit_predict(x, y, degree, x_eval):
    powers = PolynomialFeatures(degree)
    model = LinearRegression().fit(powers.fit_transform(x[:, None]), y)
    return model.predict(powers.transform(x_eval[:, None]))
def predict_all(xs, ys, degree, x_eval):
    return np.array([fit_predict(x, y, degree, x_eval) for x, y in zip(xs, ys)])
""",
}


def using_sklearn(student: Student) -> Student:
    script = student.work["solution.py"] + (_IMPORT + WITH_SKLEARN[student.assignment]).encode()
    paragraphs = {question.file: b"A sample." for question in COURSE[student.assignment].marked}
    return dataclasses.replace(student, work=student.work | paragraphs | {"solution.py": script})


def cold_sklearn() -> float:
    return timed(lambda: subprocess.run([sys.executable, "-c", _IMPORT], env={}, check=True))
