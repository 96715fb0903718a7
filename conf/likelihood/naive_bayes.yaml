# Equation 11: a face is known by its binned features.
_target_: facenamer.naming.em.likelihoods.NaiveBayes
bins: ${em_bins}
feature_weight: ${em_feature_weight}
adapt_rounds: ${em_adapt_rounds}
