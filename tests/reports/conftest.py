import random

import pytest

from riskbounds.verify.records import (
    AuditResult,
    ClaimRecord,
    DefinitionRecord,
    Estimate,
    Figure,
    Series,
    SimulateResult,
    SourceRecord,
    Step,
    Table,
)

NAMES = ["<b>cost</b>", "$a_b$", "[red]", "=1+1", "</svg><script>alert(1)</script>"]
FORMULAS = [
    r"\frac{\kappa_{1}^{2}}{4096 c_{2}} \left(\frac{\sigma^{2}}{n}\right)^{\frac{4}{5}} \leq R",
    r"\mathbb{E} \|\hat\phi - \bar\phi\|^2 \le \sum_{i=1}^{n} \int_0^1 |f''(x)|^2 \, \mathrm{d}x",
    r"\left\lceil{\sqrt[5]{n}}\right\rceil \log n \geq \min\left(a, b\right) \wedge x > -1",
    r"\begin{cases} 1 & \text{for}\: x < 0 \\0 & \text{otherwise} \end{cases}",
    r"\inf_{\tilde\alpha \in \mathcal C} \operatorname{KL}(\boldsymbol{\tau}, \tau') \ne \binom nk",
    r"\frac{" + " + ".join(f"a_{{{i}}} x^{{{i}}}" for i in range(20)) + "}{2}",
]


def _claim(name, verdict="proved", **fields):
    defaults = {"uses": [], "repair": None, "witness": None, "evidence": "Exact algebra."}
    defaults |= {"place": "Lemma 1", "text": r"A bound on $\epsilon_0$."}
    return ClaimRecord(id=name, verdict=verdict, **defaults | fields)


def _risks(label="Risk"):
    n = [10.0**k for k in range(1, 6)]
    risk = [size**-0.8 for size in n]
    bars = {"low": [0.7 * r for r in risk], "high": [1.3 * r for r in risk]}
    series = [
        Series(label, n, risk, "line-markers", **bars),
        Series("Bound", n, [5 * r for r in risk], "dashed"),
        Series("Band", n, [None, *(r / 9 for r in risk[1:])], "line", [0.0] * 5, bars["low"]),
    ]
    return Figure(label, label, label, series, label, log_x=True, log_y=True)


@pytest.fixture
def claim():
    return _claim


@pytest.fixture
def awkward_names():
    return NAMES


@pytest.fixture
def awkward_result():
    """A result with users' names in every place that shows text."""
    table = Table(
        NAMES[0], NAMES, [NAMES, [1, 2.5, None, Estimate(1, 0.1), "w" * 90]], NAMES[1], True
    )
    return SimulateResult(
        title=" ".join(NAMES),
        conclusion=" ".join(NAMES),
        notes=[*NAMES, "long" * 60],
        exhibits=[*map(_risks, NAMES), table],
        options={name: [name] for name in NAMES},
        seed=3,
        cells=[],
    )


@pytest.fixture
def small_audit():
    def constants(name):
        columns = ["Constant", "Printed", "Best"]
        return Table(
            "Printed against best constants",
            columns,
            [[name, r"$\frac{1}{96}$", 0.25]],
            headline=True,
        )

    claims = [
        _claim("paper/eq-1", "refuted", consequence="slip", effect="Nothing changes."),
        _claim("paper/eq-2", "refuted", consequence="proof", origin="reconstructed"),
        _claim(
            "paper/theorem-1",
            "refuted",
            place="Theorem 1",
            consequence="theorem",
            effect="For 100% of n ≤ 2, φ₀ & <i>co</i> fail in Hölder's 字 #1 $|x|<1$.",
            printed=r"R \geq \frac{1}{n}",
            given=["n > 0"],
            witness={"kappa_1": "sqrt(2)/2", "n": "2**(1/5)"},
            repair="paper/theorem-1/repair",
            uses=["paper/eq-1"],
            exhibits=[constants("$c$")],
        ),
        _claim(
            "paper/theorem-1/repair",
            "derived",
            origin="added",
            printed=r"R \geq \frac{1}{2 n}",
            given=["n > 0", r"n \geq 3"],
            exhibits=[constants("$C$"), _risks(r"Risk of $\hat\phi$")],
        ),
        _claim("note/rate", "open"),
    ]
    sources = [SourceRecord("paper", "A paper", "Its appendix is missing.")]
    return AuditResult(
        title="Audit", conclusion=r"$\kappa_1$ fails.", claims=claims, sources=sources
    )


@pytest.fixture
def large_audit():
    """250 made-up claims in three sources, a tenth of them refuted."""
    rng, claims = random.Random(0), []
    for source, size in (("paper", 170), ("note", 50), ("memo", 30)):
        names = [f"{source}/theorem-{i // 8}/step-{i}" for i in range(size)]
        for i, name in enumerate(names):
            refuted = i % 10 == 3
            near = names[max(i - 8, 0) : i] + names[: min(i, 3)] * (i % 9 == 0)
            claims.append(
                _claim(
                    name,
                    "refuted" if refuted else rng.choice(["proved", "derived", "cited", "open"]),
                    text=f"It follows that ${FORMULAS[i % 6]}$.",
                    printed=FORMULAS[i % 6],
                    derived=FORMULAS[(i + 1) % 6],
                    steps=[Step("Expand.", FORMULAS[(i + 2) % 6])],
                    uses=rng.sample(near, min(len(near), rng.choice([0, 1, 1, 2, 3]))),
                    repair=names[i + 1] if refuted else None,
                    witness={"n": "9" * 80} if refuted else None,
                    consequence=["theorem", "proof", "slip", "slip", None][i // 10 % 5],
                    exhibits=[_risks()] * (i % 100 == 5),
                )
            )
    definitions = [DefinitionRecord("paper/eq-0", "Equation (0)", "The loss.", FORMULAS[1])]
    return AuditResult(title="Audit", conclusion="Made up.", claims=claims, definitions=definitions)
