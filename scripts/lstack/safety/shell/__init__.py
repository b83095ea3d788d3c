"""Reading shell as the shell does: from text to the programs that it would run."""
