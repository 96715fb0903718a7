# @package _global_
method: em
