# @package _global_
preset: thorough
