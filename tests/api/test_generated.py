import pytest

from lab import generate


@pytest.mark.parametrize(("path", "text"), generate.files().items(), ids=lambda each: getattr(each, "name", ""))
def test_the_generated_files_match_the_models(path, text):
    assert path.read_text() == text, "run `make generate`"
