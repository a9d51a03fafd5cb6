"""What a show sounds like: its events, a voice for each kind of event, and their sum."""
