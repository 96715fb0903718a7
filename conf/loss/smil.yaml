# Sparse MIL: a positive bag need only score as if one track were positive.
_target_: facenamer.naming.mil.SparseMil
c: ${mil_c}
balanced: true
