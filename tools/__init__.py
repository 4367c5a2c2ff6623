"""What builds, demonstrates and tests Surefoot. None of it ships."""
