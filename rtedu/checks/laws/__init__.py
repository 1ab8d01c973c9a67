"""Laws that a wrong answer is measured against, each apart, to say which one it breaks."""
