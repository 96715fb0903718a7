"""Fitting the weights of `method=dialogue` to labelled shows, and tuning the face embedder on a show."""
