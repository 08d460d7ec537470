"""Whether to select one prediction column or to combine them."""
