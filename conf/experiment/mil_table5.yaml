# @package _global_
# MIL paper, table 5: subtitles alone against SVMs trained from a transcript's speakers. Needs truth=.
min_confidence: 0
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      +experiment/supervision: subtitles,transcripts
