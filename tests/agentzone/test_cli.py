import sys

import pytest

from agentzone import cli


def test_a_path_that_cannot_be_written_is_bad_input_and_its_name_stays_text(tmp_path, monkeypatch, capsys):
    file = tmp_path / "notes\x1b[2J"
    file.touch()
    monkeypatch.setattr(sys, "argv", ["agentzone", "init", str(file / "shop")])

    with pytest.raises(SystemExit) as ended:
        cli.main()

    assert ended.value.code == 2
    assert "notes[2J/shop cannot be used: Not a directory" in capsys.readouterr().err
