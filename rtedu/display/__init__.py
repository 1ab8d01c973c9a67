"""Pictures, captions and listings as a notebook shows them."""
