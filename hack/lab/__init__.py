"""Clusters to try yarnkube on, and the demo and benchmarks that use them. Nothing here ships."""
