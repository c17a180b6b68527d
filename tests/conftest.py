"""What every test can count on."""

import signal

from hypothesis import HealthCheck, settings

# A shell starts background jobs with Ctrl-C ignored, which the children of tests would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Examples are the same every time, and none fails for being slow.
settings.register_profile(
    "repeatable", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck
)
settings.load_profile("repeatable")
