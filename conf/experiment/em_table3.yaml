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
