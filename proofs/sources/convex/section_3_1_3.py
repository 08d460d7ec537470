"""Section 3.1.3: from the integral version to the ball around zero. Equations (15) to (17)."""

from sympy import And, Piecewise, Rational, Symbol, exp, log, sqrt

from riskbounds.proofs import (
    Claim,
    Definition,
    Equals,
    Formula,
    Holds,
    Solves,
    eq,
    gt,
    kept,
    le,
    nonnegative,
    positive,
    quantity,
    real,
    substitute,
)
from riskbounds.proofs.sources.convex import section_7_4 as lemma
from riskbounds.proofs.sources.convex.notation import (
    Log,
    any_c,
    as_algebra,
    c1,
    c2,
    epsilon,
    n,
    r,
    spaced,
)
from riskbounds.proofs.sources.convex.section_1 import usual_log
from riskbounds.proofs.sources.convex.section_3_0 import euclidean_ball
from riskbounds.proofs.sources.convex.section_3_1_2 import B, eq_12, eta, half, theorem_3_3

delta, x, radius, squared = positive("delta x rho s")
x_1, x_2, x_last, x_n, inside, ends = nonnegative("x_1 x_2 x_{n-1} x_n s_1 s_2")
p, q = real("p q")
span = Symbol("(x_n - x_1)", positive=True)
inner_loss = quantity(r"\ell_1^2(\phi, \psi)")
inner_integral = quantity(r"\int_{x_2}^{x_{n-1}} (\tilde\phi - \tilde\psi)^2")
on_design = quantity(
    r"M(\delta, \mathfrak{I}([x_1, x_n], \sqrt{c_2}), L_2[x_1 + \eta, x_n - \eta])"
)
on_unit = quantity(
    r"M\left(\tfrac{\delta}{\sqrt{x_n - x_1}}, \mathfrak{I}([0, 1], \sqrt{c_2 (x_n - x_1)}), "
    r"L_2[\tfrac{\eta}{x_n - x_1}, 1 - \tfrac{\eta}{x_n - x_1}]\right)"
)
spanned = [*spaced, n >= 4, span <= 1, c1 * (n - 1) <= n * span, n * span <= c2 * (n - 1)]

scaling = Claim(
    "convex/section-3.1.3/scaling",
    r"Dividing by $r$ maps $S(0, r)$ onto $S = S(0, 1)$, and a distance $\epsilon$ to this.",
    printed=epsilon / r,
    check=Equals(sqrt(squared / r**2 / n).subs(squared, n * epsilon**2)),
)

interior = Claim(
    "convex/section-3.1.3/interior",
    "The inner design points keep away from the ends.",
    printed=And(x_2 >= c1 / n, x_last <= 1 - c1 / n),
    given=[x_n <= 1, n * (x_2 - x_1) >= c1, n * (x_n - x_last) >= c1],
    check=Holds(),
)

interpolant = Definition(
    "convex/section-3.1.3/interpolant",
    r"The loss on the inner points. $\tilde\phi$ is the broken line through $\phi$ at all $n$ "
    "design points.",
    lead=r"\ell_1^2(\phi, \psi) = \frac{1}{n-2} \sum_{i=2}^{n-1} (\phi(x_i) - \psi(x_i))^2",
)

# The inner points are a design of their own, which meets (3) with smaller constants.
inner_design = {n: n - 2, c1: c1 * (n - 2) / n, c2: c2 * (n - 2) / n}
on_inner_points = inner_design | {lemma.loss: inner_loss, lemma.integral: inner_integral}


def differing_by(*values: Formula) -> dict[Formula, Formula]:
    """The family in which the two functions differ by these values at the inner points."""
    size = len(values) + 2
    return {
        n: size,
        c2: c1,
        inner_loss: sum(v**2 for v in values) / len(values),
        inner_integral: lemma.broken_line(values, c1 / size),
    }


inner_repair = Claim(
    "convex/section-3.1.3/inner-loss/repair",
    "It holds with 12 in place of 6.",
    printed=inner_loss <= 12 / c1 * inner_integral,
    given=[*spaced, n >= 4],
    check=Holds(using=[lemma.lemma.at(on_inner_points)], family=differing_by(p, q)),
    origin="added",
)

inner_bound = Claim(
    "convex/section-3.1.3/inner-loss",
    "By Lemma 7.4, the integral bounds the loss on the inner points. (The witness has $n = 6$, "
    r"$x_i = (i-1)/6$, and $\phi - \psi$ a small multiple of $(p, -q, q, -p)$ at "
    r"$x_2, \dots, x_5$. The left side is then 15/14 of the right.)",
    printed=inner_loss <= 6 / c1 * inner_integral,
    given=[*spaced, n >= 3],
    check=Holds(
        family=differing_by(p, -q, q, -p),
        witness={p: 2, q: 1, c1: 1},
        steps=[
            (
                r"Take $x_i = c_1 (i-1)/6$, and let $\phi - \psi$ be a small multiple of "
                "$(p, -q, q, -p)$ at the inner points. Any values are a difference of two convex "
                "sequences, and the multiple cancels.",
                None,
            )
        ],
    ),
    repair=inner_repair,
    consequence="proof",
    effect=r"The bound on $\ell_1^2$ misses a factor $n/(n-2)$, and can fail for $n \le 6$. With "
    r"$\delta = \epsilon \sqrt{c_1/12}$, and $n = 3$ treated apart, (16) stands.",
    place="Section 3.1.3, before (15)",
)

inner_large_n = Claim(
    "convex/section-3.1.3/inner-loss/large-n",
    "From seven points on it holds as printed.",
    printed=inner_bound.printed,
    given=[*spaced, n >= 7],
    check=Holds(
        using=[lemma.five_points.at(on_inner_points)], family=differing_by(p, -q, x, -q, p)
    ),
    origin="added",
)

delta_value = Claim(
    "convex/section-3.1.3/delta",
    r"The radius in $L_2$ that the printed factor $6/c_1$ turns into $\epsilon$.",
    lead=r"\delta =",
    printed=epsilon * sqrt(c1 / 6),
    check=Solves(eq(inner_bound.printed.rhs.subs(inner_integral, delta**2), epsilon**2), delta),
)

norm = Claim(
    "convex/section-3.1.3/norm",
    r"For $\phi \in S$ and $\psi = 0$, Lemma 7.4 puts the broken line in "
    r"$\mathfrak{I}([x_1, x_n], \sqrt{c_2})$.",
    printed=lemma.integral <= c2,
    given=[*spaced, lemma.loss <= 1],
    check=Holds(using=[lemma.lemma.at()], family={lemma.loss: 1, lemma.integral: c1 * (n - 1) / n}),
)

radius_repair = Claim(
    "convex/eq-15/repair",
    r"The rescaled class is $\mathfrak{I}([0, 1], B)$ with this $B$. With it in place of "
    r"$\sqrt{c_2 (x_n - x_1)}$, the bound (15) is an equality.",
    lead="B =",
    printed=sqrt(c2 / span),
    check=Solves(eq(span * radius**2, c2), radius),
    assumes=[
        r"The substitution $x = x_1 + y (x_n - x_1)$ is one to one, keeps convexity, and divides "
        "integrals by $x_n - x_1$."
    ],
    origin="added",
)

even_span = c2 * (n - 1) / n
constants_reach = sqrt(c2 / even_span) * sqrt(even_span - 2 * c2 / n)

eq_15 = Claim(
    "convex/eq-15",
    r"With $\eta = c_1/n$, rescaling to $[0, 1]$ bounds the covering number. (The witness has "
    r"$x_i = i/10$, $c_1 = c_2$ and $\delta = \sqrt{2}/5$. One ball covers on the right, but on "
    "the left two constant functions are 1 apart.)",
    printed=on_design <= on_unit,
    given=spanned,
    check=Holds(
        family={
            c1: c2,
            span: even_span,
            on_unit: 1,
            on_design: Piecewise((2, constants_reach > even_span * sqrt(c2)), (1, True)),
        },
        witness={n: 5, c2: half},
        steps=[
            (
                r"Take an even design and $\delta = (x_n - x_1) \sqrt{c_2}$. On the right, the one "
                "ball around zero covers. On the left, two are needed if $\\delta$ is less than "
                "half the distance between the two extreme constant functions, which is",
                constants_reach,
            )
        ],
    ),
    repair=radius_repair,
    consequence="slip",
    effect="In the radius of the rescaled class, in (15) and in the sentence after it, $x_n - x_1$ "
    "should divide, not multiply. The next display follows from the corrected one, so nothing "
    "changes.",
)

unit_interval = Claim(
    "convex/section-3.1.3/unit-interval",
    "The display after (15) holds: rescaling keeps the ratio of the two radii, and only widens the "
    "margins.",
    printed=And(
        eq(kept(radius_repair.printed) / kept(delta / sqrt(span)), sqrt(c2) / delta),
        eta / span >= eta,
    ),
    given=[span <= 1],
    check=Holds(),
    uses=[eq_15],
    assumes=[
        "The covering number depends on the radii through their ratio, and grows with the interval."
    ],
)

repaired_delta = sqrt(epsilon**2 / inner_repair.printed.rhs.subs(inner_integral, 1))
from_12 = substitute(eq_12.printed, {epsilon: repaired_delta, B: sqrt(c2), eta: c1 / n})

eq_16 = Claim(
    "convex/eq-16",
    r"What Theorem 3.3 then gives, with $c$ renamed by $12^{1/4}$.",
    lead=r"\log M(\epsilon, S, \ell_1) \le",
    printed=any_c * Log ** Rational(5, 4) * kept(sqrt(c1) * epsilon / sqrt(c2)) ** -half,
    check=Equals(from_12.xreplace(as_algebra) / 12 ** Rational(1, 4)),
    uses=[theorem_3_3, inner_bound, norm, interior, unit_interval, usual_log],
    assumes=[
        "Projecting a centre onto the broken lines brings it no farther from any of them.",
        r"At $n = 3$ the inner value lies in $[-\sqrt{3}, \sqrt{3}]$, and is covered directly.",
    ],
)

with_ends = Claim(
    "convex/section-3.1.3/ends",
    r"With $s_1$ the sum of squares at the inner points and $s_2$ at the ends, $\ell^2$ is at most "
    r"$\ell_1^2$ plus the ends' share.",
    printed=(inside + ends) / n <= inside / (n - 2) + ends / n,
    given=[n >= 3],
    check=Holds(),
)

disc = Claim(
    "convex/section-3.1.3/disc",
    r"The two end values of a function in $S$ lie in a disc of radius $\sqrt{n}$.",
    printed=sqrt(ends) <= sqrt(n),
    given=[(inside + ends) / n <= 1],
    check=Holds(),
)

inner_radius = epsilon / sqrt(2)

end_radius = Claim(
    "convex/section-3.1.3/end-radius",
    r"The radius left for the disc, when the inner points are covered at $\epsilon/\sqrt{2}$.",
    printed=sqrt(n) * epsilon / sqrt(2),
    check=Solves(eq(radius**2 / n, epsilon**2 - inner_radius**2), radius),
    uses=[with_ends],
)

in_plane = {n: 2, r: disc.printed.rhs, epsilon: end_radius.printed}

disc_cover = Claim(
    "convex/section-3.1.3/disc-cover",
    "The number of balls of that radius that cover the disc is at most this.",
    printed=(1 + 3 * sqrt(2) / epsilon) ** 2,
    check=Equals(exp(substitute(euclidean_ball.printed.rhs, in_plane))),
    uses=[euclidean_ball, disc, end_radius],
)

eq_17 = Claim(
    "convex/eq-17",
    "The entropies of the ends and of the inner points add.",
    lead=r"\log M(\epsilon, S, \ell) \le",
    printed=2 * log(1 + 3 * sqrt(2) / epsilon)
    + any_c * Log ** Rational(5, 4) * kept(sqrt(c1) * epsilon / sqrt(2 * c2)) ** -half,
    check=Equals(log(disc_cover.printed) + eq_16.printed.subs(epsilon, inner_radius)),
    uses=[disc_cover, eq_16],
)

log_bound = Claim(
    "convex/section-3.1.3/log",
    r"The bound that makes the first term of (17) a multiple of $\epsilon^{-1/2}$.",
    printed=log(1 + x) <= 3 * sqrt(x),
    check=Holds(),
)

log_best = Claim(
    "convex/section-3.1.3/log/best",
    "The 3 can be 0.805, and not 0.804, which fails at $x = 4$.",
    printed=And(le(log(1 + x), Rational(805, 1000) * sqrt(x)), gt(log(5), Rational(804, 1000) * 2)),
    check=Holds(),
    origin="added",
)
