# conda-forge has the only build of gensim for Python 3.14. pip installs the rest.
name: hybridvec
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - gensim>=4.4
  - pip
