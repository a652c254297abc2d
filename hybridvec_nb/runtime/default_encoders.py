"""The default encoders' names, importable without the settings classes or the downloader."""

STATIC_ENCODER = "minishlab/potion-base-32M"
ENGLISH_ENCODER = "sentence-transformers/all-MiniLM-L12-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
