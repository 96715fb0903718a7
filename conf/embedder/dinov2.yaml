# @package _global_
embedder: dinov2
