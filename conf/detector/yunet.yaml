# @package _global_
detector: yunet
