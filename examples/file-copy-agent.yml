# The commands that this agent may run. An scp that cannot connect exits with 255, which would be
# no observation, so a line of shell turns any failure into 2, "critical". The address is an
# argument of that line, and never part of it.
commands:
  copy: [sh, -c, 'scp -B -q -- /etc/hostname "$1" || exit 2', copy, "{address}"]
