# @package _global_
# EM paper, table 2: the mean and deviation of the faces and names a frame. With truth=, the degree of noise.
defaults:
  - em_table1
