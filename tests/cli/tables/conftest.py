import pytest

from riskbounds.cli.options import TableFile


@pytest.fixture
def table(tmp_path):
    def table(content, **answers):
        path = tmp_path / "t.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return TableFile(path, **answers)

    return table
