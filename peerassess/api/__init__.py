"""The REST API: a thin face on the functions and access rules that the pages use."""
