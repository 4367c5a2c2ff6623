"""Frame ranges, contact edits, loops and several characters, wrapped around the pipeline's stages."""
