# Equation 11 with the cues of equation 10.
_target_: facenamer.naming.em.likelihoods.NaiveBayesPicturedNamed
bins: ${em_bins}
feature_weight: ${em_feature_weight}
adapt_rounds: ${em_adapt_rounds}
