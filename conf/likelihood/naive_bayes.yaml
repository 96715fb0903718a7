# @package _global_
likelihood: naive_bayes
