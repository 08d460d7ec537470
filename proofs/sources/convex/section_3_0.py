"""The opening of Section 3: Theorem 3.1, what it says of its function Γ, and Remark 3.1."""

from sympy import Min, Piecewise, Rational, Symbol, ceiling, floor, log, sqrt

from riskbounds.proofs import (
    Cited,
    Claim,
    Definition,
    Equals,
    Examples,
    Follows,
    Holds,
    counting,
    eq,
    ge,
    le,
    nonnegative,
    quantity,
    real,
)
from riskbounds.proofs.sources.convex.notation import (
    any_c,
    c1,
    c2,
    entropy,
    epsilon,
    k,
    kappa1,
    n,
    r,
    some_c,
    spaced,
)

gamma = quantity(r"\Gamma(r; \phi_0)")
distance = Symbol(r"\ell(\phi_0, \alpha)", nonnegative=True)
from_affine = Symbol(r"\mathfrak{L}(\phi_0)", nonnegative=True)
first, second, third, value = real("e_1 e_2 e_3 phi_0(x)")
weight, s = nonnegative("lambda"), counting("s")

gamma_term = k ** Rational(5, 2) * sqrt(r**2 + distance**2)

two_balls = Examples(
    {n: 2, c1: 1, c2: 1, gamma: r, epsilon: r / 2, entropy: log(2)},
    steps=[(r"A test: around $\phi_0 = 0$, no ball of radius $r/2$ holds both $\pm r$.", None)],
)

gamma_definition = Definition(
    "convex/theorem-3.1/gamma",
    r"The size of the ball, with $k = k(\alpha)$.",
    gamma_term,
    lead=r"\Gamma(r; \phi_0) = \inf_{\alpha \in \mathcal{P}}",
)

least = Claim(
    "convex/section-3/gamma-least",
    r"No term of the infimum is below $r$, so $\Gamma(r; \phi_0) \ge r$.",
    printed=ge(gamma_term, r),
    check=Holds(),
)

piecewise = Claim(
    "convex/section-3/gamma-piecewise",
    r"The term of $\alpha = \phi_0$, if that has $k$ pieces. For an affine function it is $r$.",
    lead=r"\Gamma(r; \phi_0) \le",
    printed=r * k ** Rational(5, 2),
    check=Equals(gamma_term.subs(distance, 0)),
    assumes=["An infimum is at most each of its terms."],
)

affine = Claim(
    "convex/section-3/gamma-affine",
    r"The term of the nearest affine $\alpha$.",
    lead=r"\Gamma(r; \phi_0) \le",
    printed=sqrt(r**2 + from_affine**2),
    check=Equals(gamma_term.subs({k: 1, distance: from_affine})),
    assumes=piecewise.assumes,
)

triple = Claim(
    "convex/section-3/gamma-curved/triple",
    "Three errors are at least as large as their gap below a chord demands.",
    printed=(weight * first + (1 - weight) * third - second) ** 2
    <= 2 * (first**2 + second**2 + third**2),
    given=[weight <= 1],
    check=Holds(),
    origin="added",
)

# A triple of stride s lies below its chord by at least kappa_1 (s c_1 / n)^2 / 2.
per_triple = (kappa1 * (s * c1 / n) ** 2 / 2) ** 2 / 2
curved_floor = kappa1 * c1**2 / 1411

stride = Claim(
    "convex/section-3/gamma-curved/stride",
    r"The stride $s = \lfloor n/(6k) \rfloor$ loses at most a factor 2 to rounding.",
    printed=floor(n / (6 * k)) >= n / (12 * k),
    given=[n >= 6 * k],
    check=Holds(),
    origin="added",
)

blocks = Claim(
    "convex/section-3/gamma-curved/blocks",
    r"What $ks$ disjoint triples of that stride give for $k^{5/2} \ell(\phi_0, \alpha)$.",
    printed=k ** Rational(5, 2) * sqrt(k * s * per_triple / n) >= curved_floor,
    given=[s >= stride.printed.rhs],
    check=Holds(),
    uses=[triple, stride],
    origin="added",
)

interpolated = piecewise.printed.subs(k, n - 1)
interpolation = (
    r"The broken line through $\phi_0$ on the design is at distance 0 from it and has at most "
    r"$n - 1$ pieces. So for every $\phi_0$, $\Gamma(r; \phi_0)$ is at most",
    interpolated,
)

curved_repair = Claim(
    "convex/section-3/gamma-curved/repair",
    r"If $\phi_0'' \ge \kappa_1$ on $[0, 1]$, then $\Gamma(r; \phi_0)$ is above a constant as long "
    r"as $r$ is at least of order $n^{-5/2}$.",
    printed=gamma >= Min(curved_floor, (n / 6) ** Rational(5, 2) * r),
    given=spaced,
    check=Holds(
        facts=[
            (r"For the best $\alpha$,", eq(gamma, gamma_term)),
            ("If it has few pieces, take the stride", (n >= 6 * k) >> eq(s, stride.printed.lhs)),
            ("Its triples then give", (n >= 6 * k) >> (distance >= sqrt(k * s * per_triple / n))),
        ],
        using=[stride.at(), blocks.at()],
        family={gamma: interpolated},
        steps=[interpolation],
    ),
    assumes=[
        "On a finite design the infimum is attained.",
        r"For $k \le n/6$, cut the design into at least $2k$ blocks of $3s$ points. At least $k$ "
        r"hold no knot of $\alpha$, and each splits into $s$ triples of stride $s$.",
    ],
    origin="added",
)

small_radius = some_c / (2 * interpolated / r)

curved = Claim(
    "convex/section-3/gamma-curved",
    r"If $\phi_0''$ lies between positive constants, $\Gamma(r; \phi_0)$ is at least a constant "
    "that does not depend on $r$. (In the witness the constant is $c$, and at $r = c/64$ the left "
    "side is at most $c/2$.)",
    printed=ge(gamma, some_c),
    given=spaced,
    check=Holds(
        family={gamma: interpolated.subs(r, small_radius), r: small_radius},
        witness={n: 5, c1: 1, c2: 1},
        steps=[interpolation, ("That is $c/2$ when $r$ equals", small_radius)],
    ),
    repair=curved_repair,
    consequence="slip",
    effect=r"The broken line through $\phi_0$ on the design gives "
    r"$\Gamma(r; \phi_0) \le (n-1)^{5/2} r$, so no constant bounds it below as $r$ shrinks. No "
    "proof uses the remark.",
    place="After Theorem 3.1",
)

curved_class = Definition(
    "convex/section-3/curved-class",
    r"The convex functions on $[0, 1]$ with $\kappa_1 \le \phi'' \le \kappa_2$ on $[a, b]$.",
    lead=r"\mathfrak{K}(a, b, \kappa_1, \kappa_2)",
)

euclidean_ball = Claim(
    "convex/remark-3.1/ball",
    r"The entropy is at most that of a ball of radius $r$ in $\mathbb{R}^n$.",
    printed=entropy <= n * log(1 + 3 * r / epsilon),
    check=Cited(
        "Pollard, Lemma 4.1, as the paper cites it",
        Examples(
            {n: 1, entropy: log(ceiling(r / epsilon))},
            steps=[(r"A test: an interval needs exactly $\lceil r/\epsilon \rceil$ balls.", None)],
        ),
    ),
)

slow_growth = Claim(
    "convex/remark-3.1/small-epsilon",
    r"Whatever $c$ is, that bound is below $c \epsilon^{-1/2}$ once $\epsilon$ is small.",
    printed=euclidean_ball.printed.rhs < any_c / sqrt(epsilon),
    given=[epsilon < (any_c / (4 * n)) ** 4 / (3 * r)],
    check=Holds(),
    origin="added",
)

diameter = Claim(
    "convex/remark-3.1/diameter",
    r"The diameter of the ball is the distance between $\phi_0 + r$ and $\phi_0 - r$.",
    printed=2 * r,
    check=Equals((value + r) - (value - r)),
    assumes=["Both are convex, and the triangle inequality allows no more."],
)

one_ball = Examples(
    {entropy: Piecewise((log(2), epsilon < r), (0, True))},
    steps=[(r"A test: for $\epsilon < r$, no ball holds both of $\phi_0 \pm r$.", None)],
)

large_epsilon_best = Claim(
    "convex/remark-3.1/large-epsilon/best",
    r"The entropy is zero exactly from $\epsilon = r$ on.",
    printed=le(entropy, 0),
    given=[epsilon >= r],
    check=Follows(test=one_ball),
    uses=[diameter],
    assumes=[r"The ball of radius $\epsilon$ around $\phi_0$ covers; a smaller one is too narrow."],
    origin="added",
)

large_epsilon = Claim(
    "convex/remark-3.1/large-epsilon",
    r"The entropy is zero once $\epsilon$ exceeds the diameter.",
    printed=le(entropy, 0),
    given=[epsilon > diameter.printed],
    check=Holds(using=[large_epsilon_best.at()], family=one_ball.family),
)

remark_3_1 = Claim(
    "convex/remark-3.1",
    r"A lower bound $c \epsilon^{-1/2}$ can hold neither for all small $\epsilon$ nor for all "
    "large ones.",
    check=Follows(),
    uses=[euclidean_ball, slow_growth, large_epsilon],
    assumes=[r"At either end, $c \epsilon^{-1/2}$ exceeds an upper bound on the entropy."],
)
