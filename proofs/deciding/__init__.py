"""The search for counterexamples, and the ways of proving."""
