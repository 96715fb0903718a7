# @package _global_
voice_model: none
