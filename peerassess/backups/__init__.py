"""A whole site in one ZIP file, whichever database it came from.

    manifest.json           the format, the version, the applied migrations, and each table's columns and size
    tables/NAME.jsonl       one row a line, as a list
    attachments/ID/...      the uploaded files

A backup is read through the migrations that it names, and then migrated like any old database.
"""
