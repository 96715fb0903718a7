_target_: facenamer.faces.embedders.Sift
