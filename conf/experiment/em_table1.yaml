# @package _global_
# EM paper, table 1: the faces, tracks and names of each episode, before and after reduction.
method: em
em_statistics: true
