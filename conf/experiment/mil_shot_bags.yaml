# @package _global_
# MIL paper, section 4.4: NSK on scene bags against shot bags. Needs truth=.
method: mil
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
