"""Take a picture's samples: on many threads, compiled where possible, with notices and progress."""
