"""Fitting the weights of `method=dialogue` to labelled shows."""
