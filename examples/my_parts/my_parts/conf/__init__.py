"""Config groups: `loss=soft_max` and `embedder=mean_colours`."""
