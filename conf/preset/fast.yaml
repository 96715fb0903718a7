# @package _global_
preset: fast
