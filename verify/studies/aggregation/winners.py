"""The map of which procedure wins over Δ and M, beside the boundary that the note predicts."""

from riskbounds.proofs import Claim, Context
from riskbounds.proofs.sources.aggregation import comparison
from riskbounds.proofs.sources.aggregation.notation import convex_rate, selection_rate
from riskbounds.verify.engine import Cell, run
from riskbounds.verify.records import Figure, Series
from riskbounds.verify.simulated import Comparison, Simulated, Study, series
from riskbounds.verify.studies.aggregation.problems import procedures, rate_at, with_gap

ROWS = 400
MEMBERS = [2**k for k in range(1, 10)]
GAPS = [0.16 / 2**k for k in range(10)]
OUTCOMES = ("convex wins", "select wins", "Too close to call")


def _map(claim: Claim, context: Context) -> Study:
    reps = 64 if context.depth == "quick" else 640
    places = [(members, gap) for members in MEMBERS for gap in GAPS]
    cells = [
        Cell(f"map {m} {g}", with_gap(m, g), ROWS, reps * (4 if m < 10 else 1)) for m, g in places
    ]
    tallies = run(cells, procedures("select", "convex"), context.seed, context.jobs)
    boundary = {members: rate_at(claim.printed, members, ROWS) for members in MEMBERS}
    points = {label: Series(label, [], [], "markers") for label in OUTCOMES}
    comparisons = []
    for (members, gap), tally in zip(places, tallies, strict=True):
        saving, label = tally.difference("select", "convex"), f"M = {members}, Δ = {gap:.2g}"
        clear = abs(saving.value) > 2 * saving.se
        marks = points[OUTCOMES[int(saving.value < 0) if clear else 2]]
        marks.x.append(members)
        marks.y.append(gap)
        if gap >= 2 * boundary[members]:
            comparisons.append(Comparison(label, saving, ">=", 0))
        elif gap <= boundary[members] / 5:
            comparisons.append(Comparison(label, saving, "<=", 0))
    line = series("The note's boundary, with unit constants", MEMBERS, list(boundary.values()))
    figure = Figure(
        f"Which wins at n = {ROWS}",
        "M",
        "Oracle gap Δ",
        [*(marks for marks in points.values() if marks.x), line],
        "A win is a lower risk by more than two standard errors, on the same data sets.",
        log_x=True,
        log_y=True,
    )
    return Study(comparisons, exhibits=[figure])


winners = Claim(
    "aggregation/procedures/map",
    "The best member is the constant 0, and the others are independent signs. At $n = 400$, for "
    "$M$ from 2 to 512, least squares on the simplex beats selection where $\\Delta$ is at least "
    "twice this boundary, and loses where it is at most a fifth of it. So neither a better oracle "
    "nor a better rate decides alone.",
    printed=comparison.threshold.subs(
        {
            comparison.A: 1,
            comparison.C: 1,
            comparison.psi_sel: selection_rate,
            comparison.psi_conv: convex_rate,
        }
    ),
    check=Simulated(_map),
    supports=[comparison.rule],
    origin="added",
    place="Common mistake",
)
