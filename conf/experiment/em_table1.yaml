# @package _global_
# EM paper, table 1: the faces, tracks and names of each episode, before and after reduction.
defaults:
  - override /method: em
min_confidence: 0
em_statistics: true
