"""What the student's part rests on: the BVH, Sobol points, validation, messages and errors."""
