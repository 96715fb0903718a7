import re

import facenamer
from tests.synthetic import CAST, write_show


def test_a_run_that_names_nobody_says_why_and_a_good_one_says_nothing(tmp_path):
    show, _ = write_show(tmp_path, episodes=1, transcripts=False)
    assert facenamer.name(show, output=tmp_path / "good").notices == ()
    subtitles = show / "s01e01.srt"
    subtitles.write_text(re.sub("|".join(CAST), "well", subtitles.read_text()))
    notices = facenamer.name(show, output=tmp_path / "bare").notices
    assert "s01e01: few faces are named, since the subtitles" in notices[-1]
