"""The helper that starts servers for tests and comparisons."""

import sys

import pytest

from servers import serving


def test_a_failed_start_shows_a_log_that_is_not_utf8():
    script = r"import os; os.write(2, b'token \xc4 is unknown')"
    with pytest.raises(RuntimeError, match="token \ufffd is unknown"), serving(sys.executable, "-c", script):
        pass
