"""Which pretrained vectors a study starts from, and where its sources lie."""

from pathlib import PurePath

from pydantic import Field

from hybridvec_nb.settings import Section


def _shown(source: str) -> str:
    return {"glove": "GloVe"}.get(source, PurePath(source).name)


class Settings(Section):
    pretrained: str = Field("glove", description="Catalogue name or file, published as `glove`.")
    second_pretrained: str = Field(
        "word2vec", description="Catalogue name or file, published as `word2vec`."
    )
    vocabulary: int | None = Field(
        None, gt=0, description="Keep only this many of the most frequent words."
    )
    files: dict[str, str] = Field(
        {}, description="Your own file or folder for a source, by the source's name."
    )

    @property
    def pretrained_name(self) -> str:
        """What prose calls the result `glove`, which may be the user's own vectors."""
        return _shown(self.pretrained)

    @property
    def second_pretrained_name(self) -> str:
        return _shown(self.second_pretrained)
