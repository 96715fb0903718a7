# @package _global_
method: exemplar
