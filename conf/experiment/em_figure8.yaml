# @package _global_
# EM paper, figure 8: faces by the name that its best setting gives them, in the run's report.html.
defaults:
  - override /method: em
  - override /likelihood: naive_bayes
min_confidence: 0
em_appearance: both
