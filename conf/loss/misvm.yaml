# @package _global_
loss: misvm
