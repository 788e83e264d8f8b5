"""The `yarnkube` command."""
