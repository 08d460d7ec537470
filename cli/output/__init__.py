"""Writing results, and printing them."""
