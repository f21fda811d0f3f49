"""Drafts, hand-ins, attachments and anonymizing."""
