import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lowlux import ConfigError
from lowlux.core.table import read_table
from lowlux.evaluate.falls import read_clips

CLEAN = "file,fall,fall_start_s,use\nküche.mp4,1,2.5,test\nb.mp4,0,,test\nc.mp4,0,,train\n"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("table") / "clips.csv"

    def saving(text, encoding="utf-8"):
        path.write_bytes(text.encode(encoding))
        return path

    return saving


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        (CLEAN.replace(",", ";").replace("2.5", "2,5"), "cp1252"),
        ("Clips of May,,,\n\n" + CLEAN.replace("\nb", "\n,,,\nb"), "utf-8"),
        (CLEAN.replace("file,fall,fall_start_s", "File, FALL ,Fall start (s)"), "utf-8"),
        (CLEAN.replace(",1,", ",TRUE,").replace(",0,,test", ",no,n/a,Test"), "utf-8"),
    ],
)
def test_as_spreadsheets_save_it(saved, text, encoding):
    clips = read_clips(saved(text, encoding), "test")
    assert [(c.name, c.is_fall, c.start_s) for c in clips] == [
        ("küche.mp4", True, 2.5),
        ("b.mp4", False, None),
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (",1,", ",maybe,", "line 2: fall should be 1 or 0, not 'maybe'"),
        ("2.5", "soon", "line 2: fall_start_s should be a plain number"),
        ("2.5", '"2,500"', "write 2500 or 2.500"),
        ("2.5", "2,5", "line 2: more cells than the header"),
        ("b.mp4", "", "line 3: file is empty"),
        ("file", "name", "no header line with the columns file, fall"),
        ("use", "fall", "two columns called fall"),
    ],
)
def test_a_mistake_is_named(saved, old, new, message):
    with pytest.raises(ConfigError, match=message):
        read_clips(saved(CLEAN.replace(old, new)))


cells = st.text('ab ,;|"\n1é', min_size=1, max_size=8).map(str.strip).filter(bool)


@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_what_a_csv_writer_wrote_is_read_back(saved, rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("x", "y"), *rows])
    read = read_table(saved(text.getvalue()), ["x", "y"])
    assert [(row.text("x"), row.text("y")) for row in read] == rows
