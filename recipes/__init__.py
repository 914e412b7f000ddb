"""How the shipped networks are rebuilt; see docs/training.md."""
