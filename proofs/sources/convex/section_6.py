"""Section 6: a regression function that is not convex. Theorems 6.1 and 6.2, and (37)."""

from sympy import Or, Rational, Symbol

from riskbounds.proofs import Claim, Definition, Equals, Follows, Holds, le, real
from riskbounds.proofs.sources.convex.notation import Log, k, n, sigma
from riskbounds.proofs.sources.convex.section_2 import remark_2_2, theorem_2_1
from riskbounds.proofs.sources.convex.section_4_0 import TAIL, theorem_4_1

truth, fit, centre, noise = real(r"f_0 \hat\phi \phi_0 xi")
misfit = Symbol(r"\ell^2(f_0, \phi_0)", nonnegative=True)
apart = Symbol(r"\ell^2(\phi_0, \phi)", nonnegative=True)
fit_misfit = Symbol(r"\ell^2(f_0, \phi)", nonnegative=True)
product, correlation, t = real("p Z t")

model = Definition(
    "convex/section-6/model",
    "The model, in which $f_0$ need not be convex.",
    lead=r"Y_i = f_0(x_i) + \xi_i",
)

projection = Definition(
    "convex/section-6/projection",
    "A convex projection of $f_0$.",
    lead=r"\phi_0 \in \arg\min_{\phi \in \mathcal{C}} \ell^2(f_0, \phi)",
)

# The squared distance from f_0 to the point a share t of the way from phi_0 to phi.
along = misfit - 2 * t * product + t**2 * apart

eq_37 = Claim(
    "convex/eq-37",
    r"The left side is $\ell^2(f_0, \phi)$, with $p$ the mean of $(f_0 - \phi_0)(\phi - \phi_0)$. "
    r"If $p > 0$, a short step from $\phi_0$ towards $\phi$ must come no closer to $f_0$.",
    printed=along.subs(t, 1) >= misfit + apart,
    given=[Or(le(product, 0), along.subs(t, product / (product + apart)) >= misfit)],
    check=Holds(),
    assumes=[r"The functions between $\phi_0$ and $\phi$ are convex, and $\phi_0$ is the closest."],
)

expansion = Claim(
    "convex/theorem-6.2/expansion",
    r"At each design point, the fit's squared residual minus that of $\phi_0$. Its mean is "
    "at most 0.",
    printed=(truth - fit) ** 2 - (truth - centre) ** 2 - 2 * noise * (fit - centre),
    check=Equals((truth + noise - fit) ** 2 - (truth + noise - centre) ** 2),
)

basic = Claim(
    "convex/theorem-6.2/basic-inequality",
    r"With (37) at $\phi = \hat\phi_{ls}$, and $Z$ the mean of $\xi (\hat\phi_{ls} - \phi_0)$, "
    "this gives the basic inequality.",
    printed=apart <= 2 * correlation,
    given=[fit_misfit - misfit <= 2 * correlation, fit_misfit >= eq_37.printed.rhs],
    check=Holds(),
    uses=[expansion, eq_37],
)

theorem_6_2 = Claim(
    "convex/theorem-6.2",
    r"Theorem 4.1 holds with a convex projection $\phi_0$ as the centre.",
    lead=TAIL,
    check=Follows(),
    uses=[basic, theorem_4_1],
    assumes=["van de Geer's proof uses the estimator only through the basic inequality."],
)

theorem_6_1 = Claim(
    "convex/theorem-6.1",
    r"Theorem 2.1 holds for any $f_0$, with the risk measured from a convex projection $\phi_0$.",
    printed=theorem_2_1.shown.conclusion,
    given=theorem_2_1.given,
    check=theorem_2_1.check,
    uses=[
        theorem_6_2,
        "convex/section-4.1/risk",
        "convex/eq-28",
        "convex/eq-5",
    ],
    assumes=[
        "The paper omits the proof. Section 4 uses the model only through Theorem 4.1, which "
        "Theorem 6.2 replaces. So the bounds of Theorems 2.2 and 2.3 hold here too."
    ],
)

concave = Claim(
    "convex/section-6/concave",
    "For a concave $f_0$ the projection has one piece, so the risk from it is parametric up to a "
    "logarithm.",
    lead=r"\mathbb{E} \ell^2(\hat\phi_{ls}, \phi_0) / C \le",
    printed=Log ** Rational(5, 4) * sigma**2 / n,
    check=Equals(remark_2_2.printed.subs(k, 1)),
    uses=[theorem_6_1, "convex/lemma-7.5"],
    assumes=["This half of Theorem 6.1, like Theorem 2.3, needs no condition on $n$."],
)
