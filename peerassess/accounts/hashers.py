from django.contrib.auth.hashers import Argon2PasswordHasher


class OwaspArgon2Hasher(Argon2PasswordHasher):
    """Argon2id as OWASP's Password Storage Cheat Sheet recommends it. Django's own takes 100 MB a sign-in."""

    memory_cost = 19 * 1024  # In KiB.
    time_cost = 2
    parallelism = 1
