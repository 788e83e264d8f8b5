"""A real control plane on loopback, with nodes that are only played. It needs no root and no containers."""
