# @package _global_
likelihood: joint
