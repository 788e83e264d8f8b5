"""What the commands do with a cluster, as the person who runs them."""
