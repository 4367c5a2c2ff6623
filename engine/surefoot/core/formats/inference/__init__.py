"""What a motion tells about itself where its file is silent or wrong: up, unit, frame rate and travel."""
