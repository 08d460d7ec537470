"""Each source's numerical claims, listed in its `MODULES`, and the bounds that it offers."""
