# @package _global_
embedder: auto
