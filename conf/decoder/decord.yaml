# @package _global_
decoder: decord
