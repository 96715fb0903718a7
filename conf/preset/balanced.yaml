# @package _global_
preset: balanced
