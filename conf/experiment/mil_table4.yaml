# @package _global_
# MIL paper, table 4: every loss, tuned on the first episode and naming every track. Needs truth=.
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
      loss: nsk,smil,stmil,misvm,sisl,one_vs_all
published:
  source: Haurilet et al. 2016, table 4, with VGG descriptors
  figure: paper_accuracy
  rows:
    loss=nsk: {bbt: 0.674, buffy: 0.498, lost: 0.405}
    loss=smil: {bbt: 0.566, buffy: 0.469, lost: 0.459}
    loss=stmil: {bbt: 0.546, buffy: 0.206, lost: 0.464}
    loss=misvm: {bbt: 0.545, buffy: 0.239, lost: 0.379}
    loss=sisl: {bbt: 0.614, buffy: 0.276, lost: 0.342}
    loss=one_vs_all: {bbt: 0.479, buffy: 0.350, lost: 0.263}
