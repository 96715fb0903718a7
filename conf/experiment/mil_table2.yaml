# @package _global_
# MIL paper, table 2: the accuracy of each kind of reference, by its rules and ours. Give evaluate.py mentions=FILE.
method: mil
transcripts: ignore
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      mention_rules: published,context
