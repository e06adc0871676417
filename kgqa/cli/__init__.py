"""What each subcommand does. Each imports what it needs when it runs, so that `--help` is quick."""
