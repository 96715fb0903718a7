"""Chinese and Japanese subtitles, in which no space ends a name."""

import pytest

from facenamer.script import Character
from facenamer.settings import Settings
from facenamer.text import find_mentions
from tests.text.helpers import lines_of, read_episode, srt

CAST = (Character("Lisa", ("丽莎·卡迪",)), Character("Wang", ("王小明", "小明")), Character("Sato", ("佐藤",)))
CHINESE = ("今天的天气真的很不错", "我们明天再说这件事情吧", "你到底想要告诉我什么", "这个问题一点都不简单") * 3


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("小明 你在做什么", "Wang2"),
        ("请坐，小明。", "Wang2"),
        ("谢谢你 卡迪医生", "Lisa2"),
        ("我昨天看见王小明在图书馆", "Wang3"),
        ("丽莎·卡迪是我们的院长", "Lisa3"),
        ("你好 我是丽莎", "Lisa1"),
        ("我刚才和Lisa谈过了", "Lisa3"),
        ("谢谢你 Lisa医生", "Lisa2"),
        ("那是她的书 That is Lisa's.", "Lisa3"),
        ("佐藤さん、ちょっと待って", "Sato2"),
        ("昨日は佐藤が来ました", "Sato3"),
        ("明天见", ""),
    ],
)
def test_names_are_found_inside_runs_of_characters(text, expected):
    mentions = find_mentions(lines_of(*CHINESE, text), CAST, Settings())
    assert " ".join(f"{each.name}{each.reference.value}" for each in mentions) == expected


def test_a_file_keeps_its_own_words_and_a_dash_parts_its_speakers(tmp_path, caplog):
    texts = [f"{chr(0x4E00 + number)}看见小明了" for number in range(300)]
    script = read_episode(tmp_path, srt("-你好吗  -我很好 小明", *texts), cast="Wang, 小明\n").scripts["ep"]
    assert [line.text for line in script.lines[:3]] == ["你好吗", "我很好 小明", texts[0]]
    assert len(script.mentions) == 301
    assert "almost none" not in caplog.text
