# Speaking faces take the transcript's speaker, and a classifier names the rest.
_target_: facenamer.naming.exemplar.name_tracks
classifier: ${exemplar_classifier}
c: ${exemplar_c}
speaking: ${exemplar_speaking}
relabel: ${exemplar_relabel}
