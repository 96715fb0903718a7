# One-vs-all MIL: the negative bags are the other names' positive bags.
_target_: facenamer.naming.mil.OneVsAllMil
c: ${mil_c}
balanced: true
