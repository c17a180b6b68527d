"""What every test can count on."""

import signal

from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

# A shell starts background jobs with Ctrl-C ignored, which the children of tests would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Examples are the same every time, and none fails for being slow.
settings.register_profile(
    "repeatable", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck
)
settings.load_profile("repeatable")
# Hypothesis would also draw constants from our modules, and so depend on which have been imported.
providers._get_local_constants = providers.Constants
