"""Keep a process that runs a submission from all but its own folder and the libraries."""
