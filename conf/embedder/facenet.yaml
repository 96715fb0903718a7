# @package _global_
embedder: facenet
