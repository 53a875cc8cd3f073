"""Course definitions, result records and notebook reading. Nothing here imports torch."""
