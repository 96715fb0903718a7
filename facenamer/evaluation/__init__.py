"""Scoring runs and sweeps against truth files."""

from facenamer.evaluation.oracles import swap_in
from facenamer.evaluation.result import Evaluation
from facenamer.evaluation.scoring import evaluate, headline_metric
from facenamer.evaluation.sweep import Ranking, find_jobs, rank_jobs

__all__ = ["Evaluation", "Ranking", "evaluate", "find_jobs", "headline_metric", "rank_jobs", "swap_in"]
