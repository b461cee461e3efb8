"""The `evoscope` command and the implementation of its subcommands."""
