from riskbounds.proofs.convex.section_3_2 import best_c, c

VARIANTS = {
    c.id: {"printed": c.printed.lhs * 96 / 90 <= best_c},
}
