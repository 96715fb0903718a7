# @package _global_
likelihood: naive_bayes_pictured_named
