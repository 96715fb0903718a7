# @package _global_
# MIL paper, figure 4: NSK on the ten commonest characters. Needs truth=; give evaluate.py top=10.
defaults:
  - override /method: mil
min_confidence: 0
transcripts: ignore
mention_rules: published
mil_tune_on: first
mil_prior: false
mil_unknown_below: null
