_target_: facenamer.faces.embedders.Fisher
weights: null # the file of a codebook; by default one is fitted on the show
gaussians: 16 # of a codebook that is fitted; a descriptor has 64 numbers for each
