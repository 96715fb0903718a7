# @package _global_
# MIL paper, figure 4: NSK on the ten commonest characters. Needs truth=; give evaluate.py top=10.
method: mil
transcripts: ignore
mention_rules: published
mil_tune_on: first
mil_prior: false
mil_unknown_below: null
