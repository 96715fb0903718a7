# @package _global_
loss: one_vs_all
