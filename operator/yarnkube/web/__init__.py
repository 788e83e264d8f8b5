"""What is served on port 8088: the ResourceManager's REST API, the scheduler page, and Prometheus metrics."""
