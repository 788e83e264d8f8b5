"""The scheduler: synchronous, free of I/O and of Kubernetes types, with the time passed in."""
