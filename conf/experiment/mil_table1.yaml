# @package _global_
# MIL paper, table 1: tracks, mentions and unknowns of each episode, in evaluate.py's table of episodes.
defaults:
  - override /method: mil
min_confidence: 0
transcripts: ignore
mention_rules: published
