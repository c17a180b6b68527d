"""What tiles execute. The toolchain reads these files; the host never imports them."""
