# @package _global_
bagging: shot
