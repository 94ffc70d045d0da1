"""Scores on labelled data, beside plain baselines and published results. See docs/evaluation.md.

A labelled set is a module of this package with a function `evaluate(bench)`, which takes a
`workbench.Workbench` and yields `table.Row`s.
"""
