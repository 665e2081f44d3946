"""Tasks in other harnesses and trainers. Each module needs the extra of its name."""
