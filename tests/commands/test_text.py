"""Other people's text cannot steer a terminal, or forge a line of a report."""

import io
import json
import unicodedata

from hypothesis import given, settings
from hypothesis import strategies as st

from yarnkube.remote import logs, text

HOSTILE = st.text(st.characters(max_codepoint=0xFF) | st.sampled_from("\u2028\u202e\u2066é語"))


def obeyed(printed):
    return {each for each in printed if unicodedata.category(each) in ("Cc", "Zl") or each in "\u202e\u2066"}


@settings(derandomize=True, max_examples=50)
@given(HOSTILE)
def test_reports_and_json_hold_no_control_characters(value):
    assert not obeyed(text.entries({"Diagnostics": value}, indent="")[0])
    assert obeyed(text.as_json([value])) == {"\n"}
    assert json.loads(text.as_json([value])) == [value]


def test_ordinary_text_is_left_alone():
    assert text.printable(r"é語 C:\x $(a)") == r"é語 C:\x $(a)"


class Terminal(io.BytesIO):
    def isatty(self):
        return True


def test_a_log_is_exact_in_a_pipe_and_harmless_on_a_terminal():
    contents, pipe, terminal = b"a\x1b[2J\tb\xff\n", io.BytesIO(), Terminal()
    for stream in (pipe, terminal):
        logs.to_stream(stream, logs.Log("p-0", "node-1", "stdout", len(contents), io.BytesIO(contents)))
    assert pipe.getvalue() == (
        b"Container: p-0 on node-1\nLogAggregationType: LOCAL\n========================\nLogType:stdout\n"
        b"LogLastModifiedTime:N/A\nLogLength:9\nLogContents:\n%s\nEnd of LogType:stdout\n%s\n\n" % (contents, b"*" * 71)
    )
    assert terminal.getvalue() == pipe.getvalue().replace(b"\x1b", rb"\x1b").replace(b"\xff", rb"\xff")
