"""A loss and an embedder for facenamer."""
