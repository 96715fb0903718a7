# Equation 6 of the EM paper: a face is known by its cluster.
_target_: facenamer.naming.em.likelihoods.Joint
cluster_threshold: ${em_cluster_threshold}
