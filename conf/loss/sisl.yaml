# SISL-SVM: the k best tracks of each positive bag are positive.
_target_: facenamer.naming.mil.SislSvm
c: ${mil_c}
balanced: true
k: ${mil_top_k}
