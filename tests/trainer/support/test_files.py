import os
from pathlib import Path

import pytest

from firmfit.trainer.errors import InputError
from firmfit.trainer.support.files import read_file, write_file

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs devices and symbolic links")


def test_a_path_that_never_ends_stops_at_the_limit():
    with pytest.raises(InputError, match="larger than the limit of 2 MiB"):
        read_file("/dev/zero", 2 * 2**20)


def test_a_pipe_is_read():
    reader, writer = os.pipe()
    os.write(writer, b"a,b\n")
    os.close(writer)
    assert read_file(f"/dev/fd/{reader}", 4) == b"a,b\n"
    os.close(reader)


@pytest.mark.parametrize("name", ["loop", "loop/model.json"])
def test_a_loop_of_links_is_refused_and_left_alone(tmp_path, name):
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(InputError, match="Cannot write"):
        write_file(tmp_path / name, "text")
    assert (tmp_path / "loop").readlink() == Path("loop")
