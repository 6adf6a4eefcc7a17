# The commands that `exec` probes may run on this machine, such as
#   port: [/usr/lib/nagios/plugins/check_tcp, -H, "{address}", -p, "2811"]
commands: {}
