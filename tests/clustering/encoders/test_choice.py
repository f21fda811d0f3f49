import sys

import pytest

from clustering import ENCODERS, Encoder, EncoderUnavailable, cluster
from tests.clustering.classes import needs_neural, numbered


@pytest.fixture
def plain_install(monkeypatch):
    for module in ("sentence_transformers", "gensim"):
        monkeypatch.setitem(sys.modules, module, None)


@pytest.mark.usefixtures("plain_install")
def test_the_plain_install_defaults_to_lexical():
    assert Encoder().name == "lexical"
    assert len(cluster(numbered(["tilt", "clouds"])).answers) == 2


@needs_neural
def test_the_extra_changes_the_default():
    assert Encoder().name == "neural"


@pytest.mark.usefixtures("plain_install")
@pytest.mark.parametrize("name", [*ENCODERS[1:], "intfloat/e5-small-v2"])
def test_an_encoder_that_is_not_installed_says_how_to_get_it(name):
    with pytest.raises(EncoderUnavailable, match=rf'{name} is not installed.*pip install "\.\[neural\]"'):
        cluster(numbered(["tilt"]), encoder=Encoder(name))


@needs_neural
@pytest.mark.parametrize(("model", "cause"), [("", "none was named"), ("no.vec", "no.vec is not a file")])
def test_fasttext_says_where_to_get_vectors(model, cause):
    assert f"{cause}. https://fasttext.cc" in Encoder("fasttext", model).missing()


@needs_neural
@pytest.mark.parametrize("name", ["neural", "xlm-r-24", "fasttext"])
def test_a_model_that_cannot_be_loaded_says_what_to_do(name, tmp_path):
    (tmp_path / "cut.vec").write_text("9 2\ntilt 1 0\n")
    model = tmp_path / ("cut.vec" if name == "fasttext" else "absent")
    with pytest.raises(EncoderUnavailable, match=rf"{model.name} could not be loaded.*encoder lexical"):
        cluster(numbered(["tilt"]), encoder=Encoder(name, str(model)))
