# miSVM: tracks inherit their bag's label, and then take their score's sign.
_target_: facenamer.naming.mil.MiSvm
c: ${mil_c}
balanced: true
