"""Find the line of a slip, by trying small edits on copies of the answer."""
