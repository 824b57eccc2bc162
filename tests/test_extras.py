import pytest

from crownhead.errors import MissingExtraError
from crownhead.extras import import_extra


def test_missing_extra_error_has_install_command():
    with pytest.raises(MissingExtraError, match=r'needs absent, .*pip install "\.\[plot\]"'):
        import_extra("absent.module", "plot")
