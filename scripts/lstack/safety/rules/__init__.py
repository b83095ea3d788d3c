"""What the gate stops. To stop another command, add a row to one of the tables here."""
