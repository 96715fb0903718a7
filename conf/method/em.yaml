# Aligns a transcript's names with faces by expectation maximisation. See also likelihood/.
_target_: facenamer.naming.em.name_tracks
init: ${em_init}
appearance: ${em_appearance}
face_weight: ${em_face_weight}
unlinked: ${em_unlinked}
smoothing: ${em_smoothing}
iterations: ${em_iterations}
labelled: ${em_labelled}
picks: ${em_picks}
active_gamma: ${em_active_gamma}
statistics: ${em_statistics}
