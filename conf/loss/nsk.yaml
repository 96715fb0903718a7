# The normalised set kernel: an SVM on the bags' means.
_target_: facenamer.naming.mil.NSK
c: ${mil_c}
balanced: true
