# @package _global_
# MIL paper, figure 3: the refusal curves of table 4's runs, in evaluate.py's curves.svg. Needs truth=.
defaults:
  - mil_table4
