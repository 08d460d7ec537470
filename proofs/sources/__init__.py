"""One package for each audited text. Its `MODULES` lists its modules, in the order of the text."""
