from facenamer.episode import EpisodeFiles
from facenamer.script import Line
from facenamer.settings import Settings
from facenamer.text import read_show_text
from facenamer.text.subtitles.lines import clean_cues, cue_lines
from facenamer.text.subtitles.sources import Subtitles


def stamp(ms, mark=","):
    return f"{ms // 3600000:02}:{ms // 60000 % 60:02}:{ms // 1000 % 60:02}{mark}{ms % 1000:03}"


def srt(*texts):
    """A cue of two seconds every three."""
    return "".join(
        f"{n + 1}\n{stamp(3000 * n)} --> {stamp(3000 * n + 2000)}\n{text}\n\n" for n, text in enumerate(texts)
    )


def lines_of(*texts):
    return [Line(3.0 * n, 3.0 * n + 2, text) for n, text in enumerate(texts)]


def lines_from(cues, cast):
    return cue_lines(clean_cues(Subtitles("ep.srt", cues)), cast)


def write(path, text):
    path.write_bytes(text.encode())
    return path


def read_episode(folder, subtitles, transcript=None, cast="Alba\nBoris\n", **keys):
    """The ShowText of a show whose one episode is `ep`."""
    files = EpisodeFiles(
        "ep",
        subtitles=(write(folder / "ep.srt", subtitles),),
        transcript=write(folder / "ep.transcript.txt", transcript) if transcript else None,
    )
    return read_show_text([files], write(folder / "cast.txt", cast) if cast else None, Settings(**keys))
