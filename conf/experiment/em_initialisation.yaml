# @package _global_
# EM paper, section 5.1: each start, before EM and after it.
defaults:
  - override /method: em
min_confidence: 0
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      likelihood: joint,naive_bayes
      em_init: clusters,naive_bayes
      em_iterations: 0,30
