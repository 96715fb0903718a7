"""The command line: the only part that prints or knows Hydra."""
