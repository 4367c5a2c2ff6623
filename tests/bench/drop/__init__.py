"""DROP against its targets: pushes, free runs, the paper's ablations, and speed."""
