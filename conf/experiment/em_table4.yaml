# @package _global_
# EM paper, table 4: captioned photos, with picturedness and namedness and without.
defaults:
  - override /method: em
min_confidence: 0
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      likelihood: joint,pictured_named,naive_bayes,naive_bayes_pictured_named
