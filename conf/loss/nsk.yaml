# @package _global_
loss: nsk
