# @package _global_
loss: sisl
