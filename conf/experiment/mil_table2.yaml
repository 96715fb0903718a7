# @package _global_
# MIL paper, table 2: the accuracy of each kind of reference, by its rules and ours. Give evaluate.py mentions=FILE.
defaults:
  - override /method: mil
min_confidence: 0
transcripts: ignore
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      mention_rules: published,context
