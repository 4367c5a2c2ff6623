"""Physics-based motion transfer: contacts, whole-clip optimisation and tracking in MuJoCo."""
