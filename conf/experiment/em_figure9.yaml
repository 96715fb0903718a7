# @package _global_
# EM paper, figure 9: active against random picks, scored without them. Needs truth=. The paper: em_appearance=both.
defaults:
  - override /method: em
  - override /likelihood: naive_bayes
min_confidence: 0
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      em_picks: active,random
      em_labelled: 0.05,0.1,0.15,0.2,0.25,0.3
      seed: range(10)
