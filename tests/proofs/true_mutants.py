"""For each claim that has some: how many of its mutants are still true, and why.

The reasons are model-written.
"""

END = "Halving one end's correction brings the sum nearer to the integral at its extreme."
NEAR_ONE = "The hypotheses keep c_1 small or near 1, so a power of it costs less than the slack."

REASONS = {
    "convex/eq-3/least-log": (2, "1 exceeds log(e/2), and c_1^(3/4) is at most 2."),
    "convex/eq-3/usual-log": (2, "1 is at least 1, and c_1^(3/4) is at most n/2."),
    "convex/theorem-2.2": (
        1,
        "c_1^(3/4) changes the logarithm by a factor that C absorbs.",
    ),
    "convex/theorem-2.3": (1, "The logarithm exceeds 0.3, so a higher power only changes C."),
    "convex/theorem-2.1/combination": (1, "27/20 was chosen to pay for that power of the log."),
    "convex/remark-2.1/exponent": (
        2,
        "Each raises a term if h < 1; else the sum exceeds 1.",
    ),
    "convex/remark-2.2/much-smaller": (2, "The 8 is generous, and the left side is bounded."),
    "convex/section-3/gamma-least": (3, "k is at least 1, and the distance is not needed."),
    "convex/section-3/gamma-curved/blocks": (1, "k^(5/2) would do, and k is at least 1."),
    "convex/remark-3.1/small-epsilon": (1, "log(1 + 2x) is still below 4 x^(1/4)."),
    "convex/section-3.1.3/log": (3, "The paper's 3 is over twice the best, for all three powers."),
    "convex/section-3.1.3/log/best": (1, "The best constant for x^(3/4) is below 0.71."),
    "convex/section-3.1.3/unit-interval": (2, "Any positive power of the span is at most 1."),
    "convex/section-3.1.3/disc": (1, "n^(1/4) is at most the root of n."),
    "convex/eq-24/decreasing": (2, "The ratio falls like 1/r, which is more than is needed."),
    "convex/section-4/first-term": (1, "C_1 is at least both C and its square."),
    "convex/section-4/expectation": (4, "The exponential is used only as being at most 1."),
    "convex/section-4.2/infimum": (2, "The error is not negative, and the bound never needed it."),
    "convex/section-4.2/small-error": (2, "The logarithm is used only as being at least 1."),
    "convex/section-4.2/a": (1, "A is at least 1, so any negative power of it is at most 1."),
    "convex/section-4.2/least-delta/repair": (3, "u is at least 1, and the log at least 0.3."),
    "convex/theorem-5.1/small-radius": (2, "The bound gains a factor c_2 wherever c_2 exceeds 1."),
    "convex/theorem-5.1/repair": (2, "(31) holds 240 times over."),
    "convex/theorem-5.1/sharper-large-n": (3, f"Two only weaken it. {NEAR_ONE}"),
    "convex/eq-37": (2, "It says that p is not positive, whatever its factor."),
    "convex/lemma-7.1/lattice-below": (4, END),
    "convex/lemma-7.1/lattice-above": (4, END),
    "convex/eq-38/repair": (2, "121.53 will do for its 4096."),
    "convex/eq-39": (2, f"118.74 will do for its 32. {NEAR_ONE}"),
    "convex/lemma-7.3": (1, "The root of 2 will do for twice the root of 3."),
    "convex/lemma-7.4/two-cells": (2, "A smaller cross term leaves the form positive."),
    "convex/theorem-explicit/moment": (3, "Each lowers the factors or raises the root."),
    "convex/theorem-explicit/turns": (4, "Each only weakens it, as both roots are at least 1."),
    "convex/theorem-explicit/concavity": (1, "k is at least 1, so this only weakens it."),
    "convex/theorem-explicit/chords": (1, "It is the same bound for half the curvature."),
    "aggregation/regime/low/order": (7, "u/2 is a crude witness of growth."),
    "aggregation/regime/high": (5, "log(1 + u) lies between log 2 and u, and so does 1."),
    "aggregation/regime/high/order": (10, "u/4 is a crude witness of growth."),
    "aggregation/regime/costlier": (3, "One weakens it, and two move a boundary that has room."),
    "aggregation/boundary/no-jump": (5, "The logarithm is near 1 there, and so are its powers."),
    "aggregation/boundary/drop": (1, "A logarithm below 1 has every root below 1."),
    "holder/rounding/variance": (1, "m is at least 1, so this only weakens it."),
    "holder/best-m/rounding": (1, "m is at least 1, so this only weakens it."),
    "holder/theorem/exact-risk": (2, "One weakens it, and the truths tried stay below half of it."),
    "holder/sharper/exact-risk": (2, "m is at least 1, so both only weaken it."),
    "holder/truths/weierstrass": (3, "Each only weakens it, as s is above 1."),
}
