"""Transcripts and screenplays, aligned with the subtitles."""
