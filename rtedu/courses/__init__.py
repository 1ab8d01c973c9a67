"""Course folders and workspaces: what they hold, and how they are found."""
