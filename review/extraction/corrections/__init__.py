"""What a reviewer types or points at, turned into checked values."""
