"""Talking to the API server, and turning pods and nodes into the core's terms and back."""
