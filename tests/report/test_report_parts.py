import re
from collections import Counter

import polars as pl
import pytest
import seaborn as sns
from matplotlib.colors import to_rgb

from webstemma.core.output.figures import Canvas
from webstemma.core.settings import FigureStyle
from webstemma.core.storage.store import Study
from webstemma.genealogy import statistics
from webstemma.report.rendering import template_environment
from webstemma.survey.comparing.featured import file_name


def test_any_host_gets_a_safe_file_name_of_its_own():
    hosts = ["a.b", "a-b", "..", "[::1]", "x" * 300, "x" * 301, "con"]
    names = {file_name(host) for host in hosts}
    assert len(names) == len(hosts)
    assert all(name.replace("_", "").replace("-", "").isalnum() for name in names)
    assert max(map(len, names)) < 100


@pytest.mark.parametrize("palette", ["colorblind", "gray", "cividis", "viridis"])
def test_a_palette_is_the_one_that_seaborn_knows_by_its_name(tmp_path, palette):
    canvas = Canvas(Study(tmp_path), FigureStyle(palette=palette), synthetic=False)
    for count in (None, 1, 3, 14):
        assert list(map(to_rgb, canvas.colors(count))) == list(sns.color_palette(palette, count))


def test_a_percentage_of_large_counts_does_not_wrap_around():
    counts = pl.DataFrame([(10**8, 10**9)], dict.fromkeys("ab", pl.UInt32), orient="row")
    assert counts.select(statistics.percent("a", "b")).item() == 10


def test_no_two_files_of_the_script_declare_the_same_name():
    script = template_environment().globals["script"]
    names = Counter(re.findall(r"(?m)^(?:async )?(?:function|const|let) (\w+)", script))
    assert [name for name, times in names.items() if times > 1] == []
