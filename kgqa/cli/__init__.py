"""The `kgqa` command, with a module for each subcommand.

A module declares its arguments in `add_commands`, and imports what is slow only when it runs, so `--help` is quick.
"""
