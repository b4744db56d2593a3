"""What the notebooks show, and how they become pages."""
