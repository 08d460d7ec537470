"""Section 3.1.1: from the ball around zero to every ball. Equations (6) and (8) to (10)."""

from sympy import And, E, Max, Or, Rational, Symbol, ceiling, log, sqrt

from riskbounds.proofs import (
    Claim,
    Equals,
    Examples,
    Follows,
    Holds,
    Solves,
    counting,
    eq,
    kept,
    le,
    nonnegative,
    positive,
    quantity,
    real,
    substitute,
)
from riskbounds.proofs.sources.convex import section_3_1_3
from riskbounds.proofs.sources.convex.notation import (
    Log,
    any_c,
    as_algebra,
    c1,
    c2,
    c_0,
    entropy,
    epsilon,
    in_full,
    k,
    log_factor,
    m,
    n,
    r,
    some_c,
    spaced,
    width,
)
from riskbounds.proofs.sources.convex.section_1 import least_log
from riskbounds.proofs.sources.convex.section_3_0 import (
    distance,
    gamma_term,
    two_balls,
)

at_zero = quantity(r"\log M(\epsilon, S(0, r), \ell)")
on_piece = quantity(r"\log M(\epsilon/\sqrt{k}, S_i(0, r), \ell_i)")
whole, by_pieces = quantity(r"\ell^2(f, g)"), quantity(r"\sum_i \ell_i^2(f, g)")
to_centre = Symbol(r"\ell(\phi, \phi_0)", nonnegative=True)
gap = Symbol("(x_j - x_{j-1})", positive=True)
a, b, d1, d2, d3, x, y = real("a b d_1 d_2 d_3 x y")
copies, weight = counting("j"), nonnegative("lambda")
radius, total = positive("rho s")

scaled_17 = section_3_1_3.eq_17.printed.subs(epsilon, section_3_1_3.scaling.printed)
first_term = section_3_1_3.log_bound.at({section_3_1_3.x: 3 * sqrt(2) * r / epsilon})

eq_8 = Claim(
    "convex/eq-8",
    "For some $c$ that depends only on $c_1/c_2$, this bounds the entropy of the ball around zero.",
    printed=at_zero <= some_c * log_factor ** Rational(5, 4) * kept(epsilon / r) ** Rational(-1, 2),
    given=spaced,
    check=Holds(
        facts=[
            ("By (17), after scaling,", in_full(at_zero <= scaled_17)),
            ("Take", some_c >= 55 + c_0 * (2 * c2 / c1) ** Rational(1, 4)),
        ],
        using=[
            least_log.at(),
            first_term,
        ],
        family={**two_balls.family, at_zero: log(2)},
        steps=two_balls.steps,
    ),
    uses=[section_3_1_3.scaling, section_3_1_3.eq_17],
    assumes=[
        "With two points there is no inner point, and the first term of (17) is the whole bound.",
    ],
)

squares = Claim(
    "convex/section-3.1.1/squares",
    "The inequality that moves the centre of the ball.",
    printed=(a + b) ** 2 <= 2 * a**2 + 2 * b**2,
    check=Holds(),
)

larger_ball = Claim(
    "convex/section-3.1.1/larger-ball",
    r"By the triangle inequality, $S(\phi_0, r)$ lies in the ball of this radius around $\alpha$.",
    printed=to_centre + distance <= sqrt(2 * (r**2 + distance**2)),
    given=[to_centre <= r],
    check=Holds(),
    uses=[squares],
)

counted_twice = {
    whole: (d1**2 + d2**2 + d3**2) / 3,
    by_pieces: (d1**2 + d2**2) / 3 + (d2**2 + d3**2) / 3,
}

one_term = Claim(
    "convex/section-3.1.1/pieces/term",
    r"A design point that lies in $j \ge 1$ of the pieces adds no more to $\ell^2$ than to the sum "
    r"of the $\ell_i^2$. Here $d_1$ is $f - g$ at that point.",
    printed=le(d1**2 / n, copies * d1**2 / n),
    check=Holds(),
    origin="added",
)

overlap = Claim(
    "convex/section-3.1.1/pieces/repair",
    "With closed intervals it is an inequality.",
    printed=le(whole, by_pieces),
    check=Follows(test=Examples(counted_twice)),
    uses=[one_term],
    assumes=["The pieces cover $[0, 1]$. Add over the design points."],
    origin="added",
)

pieces = Claim(
    "convex/section-3.1.1/pieces",
    "The loss is the sum of its parts over the closed intervals $I_i = [t_{i-1}, t_i]$. (The "
    "witness has the design $(0, 1/2, 1)$, the knot $t_1 = 1/2$ and $d_j = f(x_j) - g(x_j)$, so "
    "the sides are 1 and 4/3.)",
    printed=eq(whole, by_pieces),
    check=Holds(family=counted_twice, witness={d1: 1, d2: 1, d3: 1}),
    repair=overlap,
    consequence="slip",
    effect="A knot on a design point is counted twice. Half-open intervals were probably meant, "
    "and (10) needs only the inequality.",
    place="Section 3.1.1, before (10)",
)

eq_10 = Claim(
    "convex/eq-10",
    r"Covers of the $k$ pieces at this radius combine into a cover at radius $\epsilon$, so the "
    "covering numbers multiply.",
    printed=epsilon / sqrt(k),
    check=Solves(eq(k * radius**2, epsilon**2), radius),
    uses=[pieces],
    assumes=["One centre for each piece makes one function, which need not be convex."],
)

translation = Claim(
    "convex/section-3.1.1/translation",
    r"An affine $\tau$ lies on its chords, so subtracting it keeps a function convex. Hence "
    r"$S_i(\tau_i, r)$ has the covering numbers of $S_i(0, r)$.",
    printed=a + b * (weight * x + (1 - weight) * y),
    check=Equals(weight * (a + b * x) + (1 - weight) * (a + b * y)),
    assumes=[
        r"On $I_i$ a member of $S(\alpha, r)$ is in $S_i(\tau_i, r)$, as $\ell_i \le \ell$.",
        r"$\ell_i$ depends only on the difference of two functions.",
    ],
)

rescaling = Claim(
    "convex/section-3.1.1/rescaling",
    "Averaging over a piece's own $m$ points multiplies distances, and so both radii, by this.",
    printed=sqrt(n / m),
    check=Equals(sqrt(total / m) / sqrt(total / n)),
)

in_piece = [
    *spaced,
    c1 <= n * gap,
    n * gap <= c2,
    m >= 2,
    m <= n,
    (m - 1) * gap <= width,
    width <= 1,
]
least_gap, greatest_gap = m * c1 / (n * width), m * c2 / (n * width)

spacing_repair = Claim(
    "convex/section-3.1.1/spacing/repair",
    "Those bounds hold for $m$ times the gap, which is (3) for the $m$ rescaled points.",
    printed=And(least_gap <= m * gap / width, m * gap / width <= greatest_gap),
    given=in_piece,
    check=Holds(),
    origin="added",
)

spacing = Claim(
    "convex/section-3.1.1/spacing",
    "Bounds on the gap between neighbouring $u_j = (x_j - a)/(b - a)$, on a piece $[a, b]$ that "
    "holds $m$ design points. (The witness has $x_j = j/4$ and the piece $[0, 1/2]$, so the $u_j$ "
    "are 1/2 apart, not 1.)",
    printed=And(least_gap <= gap / width, gap / width <= greatest_gap),
    given=in_piece,
    check=Holds(
        witness={n: 4, c1: 1, c2: 1, gap: Rational(1, 4), width: Rational(1, 2), m: 2},
    ),
    repair=spacing_repair,
    consequence="slip",
    effect="The gaps between the $u_j$ are printed $m$ times too large. The next display uses the "
    "right ones.",
    place="Section 3.1.1, the rescaled points",
)

rescaled = {
    n: m,
    c1: least_gap,
    epsilon: rescaling.printed * eq_10.printed,
    r: rescaling.printed * r,
}
piece_log = log(E * n * width / (2 * c1))
ratio = kept(epsilon / (sqrt(k) * r)) ** Rational(-1, 2)

on_many_points = Claim(
    "convex/section-3.1.1/piece-bound/many-points",
    r"What (8) gives on a piece with $m \ge 2$ design points.",
    lead=rf"{on_piece} \le",
    printed=any_c * piece_log ** Rational(5, 4) * ratio,
    given=[n * width >= c1],
    check=Equals(substitute(eq_8.printed.rhs, rescaled | {some_c: any_c})),
    uses=[eq_8, spacing, rescaling],
)

shorter = Claim(
    "convex/section-3.1.1/piece-bound/shorter",
    "The logarithm of a piece is at most that of the whole design.",
    printed=le(piece_log, log_factor),
    given=[width <= 1],
    check=Holds(),
)

one_point = {on_piece: log(ceiling(sqrt(k) * r / epsilon)), width: 2 * c1 / (E * n)}
ONE_POINT = (
    r"A piece of length $2c_1/(en)$ around a design point holds only that point. Its class is an "
    r"interval of values, which needs $\lceil \sqrt{k} r/\epsilon \rceil$ balls.",
    None,
)
reach = sqrt(k) * r / epsilon
many_points = And(piece_log >= 0, width <= 1, on_piece <= on_many_points.printed)
few_points = on_piece <= log(1 + reach)

piece_repair = Claim(
    "convex/section-3.1.1/piece-bound/repair",
    "The second bound of that display holds on every piece, however few points it has.",
    printed=on_piece <= some_c * log_factor ** Rational(5, 4) * ratio,
    given=spaced,
    check=Holds(
        facts=[
            ("The piece has many points, or few:", in_full(Or(many_points, few_points))),
            ("Take", some_c >= Max(c_0, 14)),
        ],
        using=[least_log.at(), shorter.at(), section_3_1_3.log_bound.at({section_3_1_3.x: reach})],
        family=one_point | {n: 2, c1: 1, c2: 1},
        steps=[ONE_POINT],
    ),
    uses=[on_many_points],
    assumes=[
        r"A piece with no design point needs one ball. One with a single point needs "
        r"$\lceil x \rceil \le 1 + x$, where $x = \sqrt{k} r/\epsilon$."
    ],
    origin="added",
)

piece_bound = Claim(
    "convex/section-3.1.1/piece-bound",
    "For some $c$, applying (8) to the rescaled points bounds the entropy of any piece "
    "$I_i = [a, b]$. (The witness has $x_j = j/4$ and a piece of length $1/(2e)$ around $1/2$. "
    "The logarithm is then zero, whatever $c$ is, yet two balls are needed.)",
    printed=on_piece <= some_c * piece_log ** Rational(5, 4) * ratio,
    given=[*spaced, width <= 1, k >= 3],
    check=Holds(
        family=one_point,
        witness={n: 4, c1: 1, c2: 1, k: 3, r: 1, epsilon: 1},
        steps=[ONE_POINT],
    ),
    repair=piece_repair,
    consequence="proof",
    effect="(8) does not apply to a short piece with fewer than two points. Such a piece is easy "
    "to cover directly, so (9) stands.",
    place="Section 3.1.1, last display",
)

eq_9 = Claim(
    "convex/eq-9",
    "By (10), the entropies of the $k$ pieces add.",
    lead=r"\log M(\epsilon, S(\alpha, r), \ell) \le",
    printed=any_c
    * k ** Rational(5, 4)
    * Log ** Rational(5, 4)
    * kept(epsilon / r) ** Rational(-1, 2),
    check=Equals(k * piece_repair.printed.rhs.xreplace(as_algebra)),
    uses=[eq_10, translation, piece_bound],
)

eq_6 = Claim(
    "convex/eq-6",
    r"The term of one $\alpha$ in (6) is (9) for the larger ball, with $c$ renamed by $2^{1/4}$.",
    lead=rf"{entropy} \le",
    printed=any_c * Log ** Rational(5, 4) * sqrt(gamma_term / epsilon),
    check=Equals(eq_9.printed.subs(r, larger_ball.printed.rhs) / 2 ** Rational(1, 4)),
    uses=[eq_9, larger_ball],
)
