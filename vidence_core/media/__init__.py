"""Reading video files: facts, frames, audio and subtitles."""
