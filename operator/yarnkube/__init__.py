"""Hadoop YARN's scheduler as a Kubernetes operator."""
