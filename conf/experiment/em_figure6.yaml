# @package _global_
# EM paper, figure 6: how many frames have each number of faces and of names.
defaults:
  - em_table1
