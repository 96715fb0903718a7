# @package _global_
# MIL paper, table 5: subtitles alone against SVMs trained from a transcript's speakers. Needs truth=.
min_confidence: 0
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      +experiment/supervision: subtitles,transcripts
published:
  source: Haurilet et al. 2016, table 5, with VF² descriptors
  figure: paper_accuracy
  rows:
    method=mil: {bbt: 0.622, buffy: 0.340, lost: 0.351}
    method=exemplar: {bbt: 0.791, buffy: 0.805, lost: 0.709}
