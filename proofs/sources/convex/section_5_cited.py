"""What Section 5 takes from others: the inequalities of Pinsker (32) and Assouad (33)."""

from sympy import Symbol, log

from riskbounds.proofs import Cited, Claim, Equals, Examples, kept, positive, quantity
from riskbounds.proofs.sources.convex.notation import m, minimax_risk

p, q, edge = positive("p q d")
kullback = quantity(r"D(P \| Q)")
variation = quantity(r"\| P - Q \|_{TV}")
least_ratio = quantity(r"\min_{\tau \ne \tau'} (\ell^2 / \Upsilon)")
most_variation = quantity(
    r"\max_{\Upsilon = 1} \| \mathbb{P}_{\phi_\tau} - \mathbb{P}_{\phi_{\tau'}} \|_{TV}"
)

coins = {
    kullback: (p * log(p / q * (1 + q) / (1 + p)) + log((1 + q) / (1 + p))) / (1 + p),
    variation: abs(p - q) / ((1 + p) * (1 + q)),
}

pinsker = Claim(
    "convex/eq-32",
    "Pinsker's inequality, for all probability measures $P$ and $Q$.",
    printed=kullback >= 2 * variation**2,
    check=Cited(
        "Pinsker, as the paper cites it",
        test=Examples(coins, [("For coins with odds $p$ and $q$, $D$ is", coins[kullback])]),
    ),
)

flips = {
    minimax_risk: m * edge**2 * p / (1 + p) ** 2,
    least_ratio: edge**2,
    most_variation: abs(1 - p) / (1 + p),
}

assouad = Claim(
    "convex/lemma-5.2",
    "Assouad's lemma, inequality (33), for any cube of $2^m$ functions $\\phi_\\tau$ in "
    "$N(\\phi_0)$.",
    printed=minimax_risk >= kept(m / 8) * least_ratio * (1 - most_variation),
    check=Cited(
        "van der Vaart, Lemma 24.3, as the paper cites it",
        test=Examples(
            flips,
            [
                (
                    "The lemma does not depend on the kind of noise. For a cube with edges $d$, "
                    "each of whose bits is seen flipped with odds $p$, the minimax risk is exactly",
                    flips[minimax_risk],
                )
            ],
        ),
    ),
)

# As algebra, the two quantities may take any value.
ratio, distinct = (Symbol(name.name, positive=True) for name in (least_ratio, most_variation))
wrong_bits = m * (1 - distinct) / 2

eq_33 = Claim(
    "convex/eq-33",
    "The lemma's bound. As a test, it is what the usual form, on wrongly guessed bits, gives for "
    "the loss $\\ell^2$.",
    lead=rf"{minimax_risk} \ge",
    printed=assouad.printed.rhs.xreplace({least_ratio: ratio, most_variation: distinct}),
    check=Cited(
        "van der Vaart, Lemma 24.3, as the paper cites it",
        test=Equals(
            wrong_bits * ratio / 2**2,
            steps=[
                (
                    "Every guess gets, at worst, this many bits wrong on average:",
                    wrong_bits,
                ),
                ("Moving an estimate to its nearest vertex at most doubles its distance.", None),
            ],
        ),
    ),
)
