"""A tour of examples/ on a cluster of its own. It fails if anything turns out other than as it says."""
