"""A lecturer's own course: starting it, trying it, and making the students' copy."""
