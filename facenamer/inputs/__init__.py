"""From a path to a Show: finding files, imported tracks, photos, and what the user adds."""
