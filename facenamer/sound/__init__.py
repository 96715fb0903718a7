"""What is heard in a video."""
