# @package _global_
detector: mtcnn
