"""Teammates rate each other's contribution, which gives each a factor on their team's grade."""
