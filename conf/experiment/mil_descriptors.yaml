# @package _global_
# MIL paper, table 4: its two kinds of descriptor under every loss, with FaceNet for VGG. Needs video, and truth=.
defaults:
  - mil_table4
  - _self_
hydra:
  sweeper:
    params:
      embedder: fisher,facenet
published:
  source: Haurilet et al. 2016, table 4, with VF2 descriptors for fisher and VGG for the others
  rows:
    loss=nsk embedder=fisher: {bbt: 0.622, buffy: 0.339, lost: 0.343}
    loss=smil embedder=fisher: {bbt: 0.479, buffy: 0.340, lost: 0.351}
    loss=stmil embedder=fisher: {bbt: 0.345, buffy: 0.147, lost: 0.123}
    loss=misvm embedder=fisher: {bbt: 0.548, buffy: 0.318, lost: 0.262}
    loss=sisl embedder=fisher: {bbt: 0.237, buffy: 0.248, lost: 0.258}
    loss=one_vs_all embedder=fisher: {bbt: 0.508, buffy: 0.225, lost: 0.275}
