"""What a class found hard, and who needs help. It only reads, and no grade depends on it."""
