_target_: facenamer.faces.detectors.YuNet
weights: ${weights}
found_score: 0.7 # a search reports the faces that score more
kept_score: 0.5 # a known face is followed while it scores more
sure_score: 0.78 # a track is kept if it scores this much for more than a moment
