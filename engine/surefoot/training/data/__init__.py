"""The data that recipes share: the corpus, its contact labels, and windows drawn from it."""
