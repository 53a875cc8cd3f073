"""Running submissions in a sandbox: one, a class, or a cluster of them."""
