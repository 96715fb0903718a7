# Equation 10: equation 6 with picturedness and namedness.
_target_: facenamer.naming.em.likelihoods.PicturedNamed
cluster_threshold: ${em_cluster_threshold}
