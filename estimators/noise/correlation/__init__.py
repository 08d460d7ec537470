"""How rows share their noise: with their neighbours in x, or within groups."""
