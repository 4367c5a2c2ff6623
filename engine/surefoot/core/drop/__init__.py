"""DROP: a clip that answers pushes, blows and obstacles. It needs numpy alone."""
