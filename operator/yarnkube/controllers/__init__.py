"""The operator: reconciles the three resources, reports their status and serves admission."""
