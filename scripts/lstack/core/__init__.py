"""What every other package stands on: paths, config, time, git, redaction and logs."""
