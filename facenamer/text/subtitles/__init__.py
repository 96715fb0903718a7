"""From subtitle files and streams to lines of dialogue, in step with the picture."""
