# @package _global_
# The S+T column of the MIL paper's table 5.
method: exemplar
min_confidence: 0
transcripts: use
exemplar_classifier: svm
