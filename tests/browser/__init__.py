"""Tests that drive real JupyterLab in Chromium."""
