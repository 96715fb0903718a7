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
published:
  source: Haurilet et al. 2016, table 4 and its text, with VF² descriptors
  figure: paper_accuracy
  rows:
    loss=nsk bagging=scene: {bbt: 0.622, buffy: 0.339, lost: 0.343}
    loss=nsk bagging=shot: {bbt: 0.408, buffy: 0.334, lost: 0.389}
