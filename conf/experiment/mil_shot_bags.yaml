# @package _global_
# MIL paper, section 4.4: NSK on scene bags against shot bags. Needs truth=.
defaults:
  - override /method: mil
min_confidence: 0
transcripts: ignore
mention_rules: published
mil_tune_on: first
mil_prior: false
mil_unknown_below: null
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      bagging: scene,shot
