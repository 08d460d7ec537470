from riskbounds.proofs.sources.convex.notation import R, n
from riskbounds.verify.studies.convex import ladder, study_bounds, study_solver


def times(claim, factor):
    return {"printed": claim.printed * factor}


in_n = [*study_bounds.in_n, *study_bounds.conjectures]
in_n += [study_bounds.misspecified, study_bounds.sub_gaussian]
VARIANTS = {claim.id: times(claim, n**-0.4) for claim in in_n} | {
    study_bounds.in_r.id: times(study_bounds.in_r, R**-0.2),
    study_bounds.in_k.id: {"printed": study_bounds.in_k.printed / study_bounds.bounds.infimum / n},
    ladder.ladder.id: times(ladder.ladder, 50),
    study_solver.solvers_agree.id: {"printed": 1e-18},
    **{claim.id: times(claim, 1.05) for claim in study_solver.dimensions},
}
