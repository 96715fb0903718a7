# @package _global_
embedder: dlib
