# @package _global_
# EM paper, table 4: captioned photos, with picturedness and namedness and without.
defaults:
  - override /method: em
min_confidence: 0
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      likelihood: joint,pictured_named,naive_bayes,naive_bayes_pictured_named
published:
  source: Pham et al. 2013, table 4, on captioned photos of Labeled Faces in the Wild
  figure: accuracy
  rows:
    likelihood=pictured_named: {lfw: 0.77}
    likelihood=naive_bayes_pictured_named: {lfw: 0.6877}
