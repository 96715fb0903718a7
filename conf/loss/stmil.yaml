# @package _global_
loss: stmil
