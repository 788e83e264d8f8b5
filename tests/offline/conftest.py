import itertools

import pytest
import yaml


@pytest.fixture
def file(tmp_path):
    """Writes documents, or text, to a new YAML file."""
    numbers = itertools.count(1)

    def file(*documents):
        path = tmp_path / f"{next(numbers)}.yaml"
        path.write_text("---\n".join(each if isinstance(each, str) else yaml.safe_dump(each) for each in documents))
        return path

    return file
