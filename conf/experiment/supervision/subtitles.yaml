# @package _global_
# The S column of the MIL paper's table 5.
method: mil
min_confidence: 0
transcripts: ignore
mention_rules: published
mil_tune_on: first
mil_prior: false
mil_unknown_below: null
