_target_: facenamer.sound.voices.Resemblyzer
weights: ${weights}
