# @package _global_
# EM paper, table 3: Naive Bayes EM against Everingham et al.'s nearest exemplar, with every face labelled.
likelihood: naive_bayes
exemplar_classifier: nearest
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: exemplar,em
