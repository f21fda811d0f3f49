"""The two kinds of column that several apps have."""

from decimal import Decimal
from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.crypto import get_random_string

MAX_SCORE = Decimal(10)


def random_id() -> str:
    """70 random bits, without the characters that are misread when typed from a slide."""
    return get_random_string(14, "abcdefghijkmnpqrstuvwxyz23456789")


def public_id_field() -> "models.CharField[str, str]":
    """What names a row in students' URLs: unlike a serial number, it tells nothing about who came first."""
    return models.CharField(max_length=14, default=random_id, unique=True, editable=False)


def score_field(**options: Any) -> "models.DecimalField[Any, Any]":
    validators = [MinValueValidator(0), MaxValueValidator(MAX_SCORE)]
    return models.DecimalField(max_digits=4, decimal_places=2, validators=validators, **options)


def score_in_range(field: str) -> models.CheckConstraint:
    return models.CheckConstraint(
        condition=models.Q(**{f"{field}__range": (0, MAX_SCORE)}), name=f"%(class)s_{field}_in_range"
    )
