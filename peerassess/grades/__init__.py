"""Final grades, the staff queue, release and appeals."""
