"""What every test can count on."""

import signal

# A shell starts background jobs with Ctrl-C ignored, which the children of tests would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)
