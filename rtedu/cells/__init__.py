"""What a notebook's cells define, and which of them have run in this kernel."""
