"""Where behaviours get their goals: gaits, foot placement, the return to the clip, and getting up."""
