import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from peerassess.runs.models import Pulse
from peerassess.runs.pulses import SILENCE, record_pulse


def test_only_a_recent_pulse_from_this_host_counts(db):
    record_pulse("runs")
    record_pulse("chores")
    Pulse.objects.filter(job="chores").update(seen_at=timezone.now() - 2 * SILENCE)
    Pulse.objects.create(job="scheduler", process="another-host:1", seen_at=timezone.now())

    call_command("checkpulse", "runs")
    with pytest.raises(CommandError, match="from: chores, scheduler"):
        call_command("checkpulse", "runs", "chores", "scheduler")
