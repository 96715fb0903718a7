# @package _global_
# EM paper, figure 8: faces by the name that its best setting gives them, in the run's report.html.
method: em
likelihood: naive_bayes
em_appearance: both
