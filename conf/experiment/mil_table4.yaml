# @package _global_
# MIL paper, table 4: every loss, tuned on the first episode and naming every track. Needs truth=.
# For its two descriptors, add embedder=dlib,facenet.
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
