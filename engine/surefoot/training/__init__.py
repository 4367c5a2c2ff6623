"""One recipe for each shipped model, and the corpus they share."""
