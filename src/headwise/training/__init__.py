"""What `headwise train` runs."""
