"""What `headwise evaluate` runs."""
