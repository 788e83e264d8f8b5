"""Hadoop's configuration, read as Hadoop reads it and turned into manifests and Helm values that mean the same."""
