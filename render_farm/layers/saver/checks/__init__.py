"""What `check` and `inspect` say of a saver layer."""
