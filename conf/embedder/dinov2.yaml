_target_: facenamer.faces.embedders.Dinov2
weights: ${weights}
