# Sparse transductive MIL.
_target_: facenamer.naming.mil.SparseTransductiveMil
c: ${mil_c}
balanced: true
