# @package _global_
decoder: pyav
