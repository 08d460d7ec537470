import numpy as np
import pytest
from scipy import stats

from riskbounds.estimators import convex_regression
from riskbounds.verify.compare import compare
from riskbounds.verify.records import decode, encode
from riskbounds.verify.sample import Sample

X = np.linspace(0, 1, 120)
NOISE = 0.1 * np.random.default_rng(0).standard_normal(120)


def result_of(x, y, **options):
    return compare(Sample(x=np.array(x, float), y=np.array(y, float)), **options).result


def test_with_ten_rows_the_errors_are_those_of_leaving_one_out():
    x, y = X[::12], X[::12] ** 2 + NOISE[:10]
    others = [(np.delete(x, i), np.delete(y, i), x[i]) for i in range(10)]
    line = (y - [np.polyval(np.polyfit(u, v, 1), at) for u, v, at in others]) ** 2
    lse = (y - [convex_regression(u, v).predict([at])[0] for u, v, at in others]) ** 2
    result = result_of(x, y)
    for found, losses in [
        (result.cv_error["line"], line),
        (result.cv_error["lse"], lse),
        (result.cv_difference["lse"], lse - line),
    ]:
        assert (found.mean, found.se) == pytest.approx(
            (losses.mean(), losses.std(ddof=1) / 10**0.5)
        )


@pytest.mark.parametrize(
    ("truth", "start", "better"),
    [
        (X, "A straight line will do", None),
        (-(X**2), "The data contradict a convex curve", "concave"),
        (np.sin(12 * X), "The data contradict a convex curve", None),
    ],
)
def test_the_conclusion_starts_with_what_matters_most(truth, start, better):
    result = result_of(X, truth + NOISE)
    assert result.conclusion.startswith(start)
    assert result.better_shape == better
    assert ". " not in result.conclusion


def test_a_clear_bend_rules_out_the_line_and_the_deciding_intervals_are_shown():
    result = result_of(X, 3 * X**2 + NOISE)
    assert "the data speak against a straight line (it predicts worse" in result.conclusion
    assert result.probability_linear == 0
    assert result.cv_error["bayes"].mean == pytest.approx(NOISE.var(), rel=0.2)
    (_, gap, low, high), (*_, over_line), _ = exhibit(result, "Differences in error").rows
    bayes, lse = (result.cv_error[name].mean for name in ("bayes", "lse"))
    assert gap == pytest.approx(bayes - lse, abs=(high - low) / 20)
    assert ("cannot tell them apart" in result.conclusion) == (low <= 0 <= high)
    assert over_line < 0


def test_groups_are_held_out_whole():
    x, groups = np.tile(X[::20], 10), np.arange(10).repeat(6)
    y = x + NOISE[:60] + NOISE[60:70].repeat(6)
    losses = []
    for held in groups == np.arange(10)[:, None]:
        line = np.polyfit(x[~held], y[~held], 1)
        losses.append(np.mean((y[held] - np.polyval(line, x[held])) ** 2))
    found = compare(Sample(x=x, y=y, groups=groups)).result.cv_error["line"]
    assert (found.mean, found.se) == pytest.approx((np.mean(losses), stats.sem(losses)))


def test_neither_jobs_nor_the_order_of_rows_changes_a_number():
    x, y = X.round(1), X**2 + NOISE
    one, two = result_of(x, y), result_of(x[::-1], y[::-1], jobs=2)
    assert (one.cv_error, one.diagnostics) == (two.cv_error, two.diagnostics)
    assert result_of(x, y, seed=1).cv_error != one.cv_error


def test_the_listed_stretches_are_where_a_curve_leaves_the_others_band():
    y = X**2 + NOISE + (X == 1) / 3  # Least squares follows a high last row all the way.
    result, columns, _ = compare(Sample(x=X, y=y))
    [table] = [exhibit for exhibit in result.exhibits if exhibit.title == "Where they disagree"]
    listed = np.any([(a <= columns["x"]) & (columns["x"] <= b) for a, b, *_ in table.rows], axis=0)
    outside = [
        (columns[a] < columns[f"{b}_low"]) | (columns[a] > columns[f"{b}_high"])
        for a, b in (("lse", "bayes"), ("bayes", "lse"))
    ]
    assert np.array_equal(listed, outside[0] | outside[1])


@pytest.mark.parametrize(
    ("x", "y", "words"),
    [
        ([1], [2], "the mean of y"),
        ([1, 1, 1, 1], [1, 2, 3, 5], "the mean of y"),
        ([1, 2], [2, 5], "passes through every row"),
        (X, 0 * X + 0.1, "passes through every row"),
        (X, X**2, "passes through every row"),
        ([1, 2, 3], [1, 3, 2], "too few rows"),
        ([1, 1, 2, 2], [1, 2, 3, 5], "two values of x"),
        ([1, 2, 3, 4], [3, 0, 2, 1], "straight line"),
    ],
)
def test_tiny_and_exact_tables_say_what_cannot_be_known(x, y, words):
    result = decode(encode(result_of(x, y)))
    assert words in result.conclusion
    assert set(result.cv_error) == {"lse", "bayes", "line"}


def test_with_weights_and_controls_each_fold_refits_and_counts_rows_by_weight():
    x, z, w = X[::12], np.cos(np.arange(10.0) ** 2), np.linspace(1, 3, 10)
    y, A = x**2 + z + NOISE[:10], np.column_stack([x**0, x, z])
    losses = {"line": [], "lse": []}
    for i, rest in enumerate(~np.eye(10, dtype=bool)):
        line = np.linalg.lstsq(A[rest] * w[rest, None] ** 0.5, y[rest] * w[rest] ** 0.5)[0]
        fit = convex_regression(x[rest], y[rest], w[rest], controls=z[rest])
        losses["line"].append((y[i] - A[i] @ line) ** 2)
        losses["lse"].append((y[i] - fit.predict([x[i]])[0] - z[i] * fit.coef[0]) ** 2)
    found = compare(Sample(x=x, y=y, weights=w, controls={"z": z})).result.cv_error
    for name, squares in losses.items():
        assert found[name].mean == pytest.approx(np.average(squares, weights=w))


def test_a_level_that_a_fold_holds_out_whole_keeps_its_effect():
    shop = np.array(["a rare one", *["b", "c"] * 59, "z"])
    y = X**2 + NOISE + 50 * (shop == "z") + 20 * (shop == "a rare one") + (shop == "c")
    found = compare(Sample(x=X, y=y, controls={"shop": shop})).result.cv_error
    assert found["bayes"].mean == pytest.approx(NOISE.var(), rel=0.2)


def exhibit(result, start):
    return next(one for one in result.exhibits if one.title.startswith(start))


def test_the_predictive_check_tells_heavy_tails_from_gaussian_noise():
    for noise, gaussian in (NOISE, True), (100 * NOISE**3, False):
        check = exhibit(result_of(X, X + noise), "Posterior predictive check")
        assert ("is not Gaussian" not in check.caption) == gaussian


def test_a_line_gains_from_its_prior_and_from_expecting_large_bends():
    result = result_of(X, 0.2 * X**2 + NOISE, monotone="increasing")
    cells = [row[1:] for row in exhibit(result, "How the probability").rows]
    table = np.array([[float(cell.split()[-1]) for cell in row] for row in cells])
    assert table[1, 1] == pytest.approx(result.probability_linear, abs=0.01)
    assert table[0, 1] < table[1, 1] < table[2, 1]
    assert table[1, 0] < table[1, 1] < table[1, 2]
