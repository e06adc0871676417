import errno
import os

import pytest

from kgqa.errors import KgqaError
from kgqa.output_files import check_output, output_file, write_output


def test_an_earlier_output_is_replaced_until_it_is_edited(tmp_path):
    path = tmp_path / "out.csv"
    write_output(path, "first\r\n")
    path.chmod(0o600)
    write_output(path, "second\r\n")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"second\r\n", 0o600)
    path.write_text("edited")
    with pytest.raises(KgqaError, match="changed since"):
        write_output(path, "third")
    assert path.read_text() == "edited"


def test_a_users_file_is_kept_even_if_it_is_a_copy_of_an_output(tmp_path):
    write_output(tmp_path / "out.csv", "rows")
    (tmp_path / "kept.csv").write_text("rows")
    with pytest.raises(KgqaError, match="did not write it"):
        write_output(tmp_path / "kept.csv", "other rows")


@pytest.mark.parametrize("link", [None, os.link, os.symlink])
def test_an_input_is_kept_under_any_name_even_if_kgqa_wrote_it(tmp_path, link):
    path = alias = tmp_path / "mine.csv"
    write_output(path, "rows")
    if link:
        link(path, alias := tmp_path / "alias.csv")
    with pytest.raises(KgqaError, match="is an input"):
        write_output(path, "other rows", inputs=[None, "-", alias])
    assert path.read_text() == "rows"


def test_a_failed_write_leaves_the_earlier_output_and_nothing_else(tmp_path):
    path = tmp_path / "out.csv"
    write_output(path, "whole")

    def fill_the_disk():
        with output_file(path) as temporary:
            temporary.write_text("ha")
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with pytest.raises(KgqaError, match="No space left"):
        fill_the_disk()
    assert (path.read_text(), list(tmp_path.iterdir())) == ("whole", [path])


def test_an_empty_file_and_a_device_may_be_written(tmp_path):
    (tmp_path / "empty").touch()
    write_output(tmp_path / "empty", "rows")
    write_output(os.devnull, "rows")
    assert (tmp_path / "empty").read_text() == "rows"


@pytest.mark.parametrize(("name", "cause"), [("", "is a folder"), ("no/out", "no folder"), ("x" * 300, "too long")])
def test_an_impossible_path_is_refused_early(tmp_path, name, cause):
    with pytest.raises(KgqaError, match=cause):
        check_output(tmp_path / name)
