"""What makes a render fast and safe. A student need not read any of it."""
