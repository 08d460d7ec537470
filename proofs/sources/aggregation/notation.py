"""The note's symbols and its two rates."""

from sympy import Min, Piecewise, log, sqrt

from riskbounds.proofs import counting, positive

M, n = counting("M n")
B = positive("B")

low, high = M / n, sqrt(log(1 + M / sqrt(n)) / n)
selection_rate = Min(log(M) / n, 1)
convex_rate = Min(Piecewise((low, sqrt(n) >= M), (high, True)), 1)
