# @package _global_
loss: smil
