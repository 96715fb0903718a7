# @package _global_
# EM paper, figure 7: link precision and recall by likelihood and appearance. Imported tracks: em_appearance=face.
defaults:
  - override /method: em
min_confidence: 0
em_unlinked: unknown
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      em_appearance: face,clothing,both
      likelihood: joint,pictured_named,naive_bayes
