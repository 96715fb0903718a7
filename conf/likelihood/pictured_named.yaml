# @package _global_
likelihood: pictured_named
