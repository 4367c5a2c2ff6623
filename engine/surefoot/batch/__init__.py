"""Restores capture files: one, or a whole library into a folder of results that a later run can resume.

A library's restore finds its inputs (sources), asks the folder which results are fresh (cache), and gives the rest
(scheduler) to workers (process_pool or ray_pool), which each restore one file (restoring). Nothing here prints.
"""
