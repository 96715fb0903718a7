# @package _global_
# EM paper, figure 7: link precision and recall by likelihood and appearance. Imported tracks: em_appearance=face.
defaults:
  - override /method: em
min_confidence: 0
em_unlinked: unknown
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      em_appearance: face,clothing,both
      likelihood: joint,pictured_named,naive_bayes
published:
  source: Pham et al. 2013, figure 7, its best F1 on episodes 5x02 and 5x05
  figure: named_f1
  rows:
    likelihood=naive_bayes: {buffy: [0.80, 0.86]}
