"""Checking and simulating a queue tree from files, with the real core and no cluster."""
