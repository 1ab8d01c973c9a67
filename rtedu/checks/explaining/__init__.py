"""What a verdict shows besides its marks: evidence, causes, pictures and links."""
