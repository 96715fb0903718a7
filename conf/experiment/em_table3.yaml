# @package _global_
# EM paper, table 3: Naive Bayes EM against Everingham et al.'s nearest exemplar, with every face labelled.
defaults:
  - override /likelihood: naive_bayes
min_confidence: 0
exemplar_classifier: nearest
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: exemplar,em
published:
  source: Pham et al. 2013, table 3, on episodes 5x02 and 5x05
  figure: accuracy
  rows:
    method=exemplar: {buffy: [0.682, 0.692]}
    method=em: {buffy: [0.75, 0.78]}
