# @package _global_
method: dialogue
