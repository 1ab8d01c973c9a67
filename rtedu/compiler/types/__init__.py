"""What the compiler knows of each value, and of the objects that a tracer can reach."""
