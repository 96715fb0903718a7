_target_: facenamer.faces.embedders.Dlib
weights: ${weights}
