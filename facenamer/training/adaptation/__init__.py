"""`adapt=`: tuning the face embedder on the show itself, with no labels. Importing this package loads no torch."""
