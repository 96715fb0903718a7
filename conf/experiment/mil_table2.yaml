# @package _global_
# MIL paper, table 2: the accuracy of each kind of reference. Give evaluate.py mentions=FILE.
method: mil
transcripts: ignore
