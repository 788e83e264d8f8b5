"""Benchmarks: the same work, given to several contenders in turn, each time on a new cluster."""
