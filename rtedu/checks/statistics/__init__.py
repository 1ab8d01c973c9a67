"""Statistical tests and sample points that several kinds of check share."""
