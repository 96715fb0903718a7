# @package _global_
bagging: scene
