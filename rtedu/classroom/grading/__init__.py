"""From handed-in files to marks and reports."""
