import pytest

from regimewatch.tasks.errors import InputError
from regimewatch.tasks.reader.options import ReadOptions
from regimewatch.tasks.reader.read import read_file


@pytest.fixture
def read(tmp_path):
    """Read text or bytes as a file. The name never tells the format."""

    def read(content, **options):
        path = tmp_path / "export.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_file(path, ReadOptions(**options))

    return read


@pytest.fixture
def refusal(read):
    """The message with which a file is refused."""

    def refusal(content, **options):
        with pytest.raises(InputError, match=r"^export\.csv: ") as error:
            read(content, **options)
        return str(error.value)

    return refusal
