# @package _global_
# MIL paper, table 3: the quality of scene and shot bags, in evaluate.py's table of bags.
defaults:
  - override /method: mil
min_confidence: 0
transcripts: ignore
mention_rules: published
