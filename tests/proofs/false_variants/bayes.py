from sympy import Rational

from riskbounds.verify.studies.convex import study_bayes

VARIANTS = {
    study_bayes.risk.id: {"printed": Rational(1, 5)},
    study_bayes.upper_bound.id: {"printed": study_bayes.upper_bound.printed / 50},
    study_bayes.coverage.id: {"printed": Rational(11, 10)},
    study_bayes.ladder.id: {"printed": study_bayes.ladder.printed * 500},
    study_bayes.samplers_agree.id: {"printed": Rational(1, 100)},
}
