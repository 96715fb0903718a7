# @package _global_
method: mil
