"""Read and write scenes, meshes and pictures."""
