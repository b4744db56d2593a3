"""What the runs achieved: final values, their scales, and the times to reach targets."""
