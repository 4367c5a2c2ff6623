"""Scripts that build, demonstrate and test Surefoot. None of them ships."""
