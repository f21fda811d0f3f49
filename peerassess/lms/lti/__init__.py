"""LTI 1.3 as a tool: launches, deep linking, rosters (NRPS 2.0) and grades (AGS 2.0)."""
