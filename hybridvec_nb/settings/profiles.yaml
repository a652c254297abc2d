# What each profile changes in the methods' defaults. `every` applies to all of them, and `full`
# changes nothing more.

every:
  thesaurus: {max_words: 50_000}
  # The recipe for a thesaurus, where the method's own defaults suit any graph.
  network:
    {neighbours: 20, q: 2.0, walks: 20, window: 5, add_context: true, smoothing: 0, wordnet_walks: 30}

quick:
  data: {vocabulary: 15_000}
  thesaurus: {max_words: 8000, top_neighbours: 50, comparison_tokens: 20_000}
  network: {walks: 5, length: 40, rate: 0.05, wordnet_walks: 10}
  definitions:
    headwords: 12_000
    lstm_glove: &small-autoencoder
      hidden: 128
      output_words: 2000
      train_words: 1200
      epochs: 1
      batch_tokens: 1024
      learning_rate: 0.008
    lstm_random: {<<: *small-autoencoder, hidden: 64, dim: 64, input_words: 4000, epochs: 2}
    cpae: {<<: *small-autoencoder, epochs: 2}
    seq2seq: &small-sentences
      {<<: *small-autoencoder, hidden: 64, train_words: 1000, output_words: 1000, batch_tokens: 512}
    vae: *small-sentences
    penalties: [0, 8, 64]
    sweep_words: 150
    sweep_epochs: 1
    map_words: 300
  fusion: {fit_words: 5000, ablation_words: 1500}
  evaluation: {resamples: 250, plain_walks: 4, plain_length: 40}
  maps: {map_words: 4000, compared_words: 600}
  unseen: {hidden_words: 200, vocabulary: 6000}
  translation:
    translator: &small-translator
      hidden: 64
      batch_tokens: 512
      learning_rate: 0.008
      beam: 1
      test_pairs: 100
      target_words: 1000
      train_pairs: 1000
      epochs: 2
    demo: {<<: *small-translator, train_pairs: 400, epochs: 1, max_tokens: 20, test_pairs: 40}
    seeds: 1
  domain:
    finding: {tagged_words: 15_000}
    tuning: {max_batches: 4, batch_terms: 32}
    example_share: 0.018  # at 0.015 the glossary is too short to train the encoder on
    example_pairs: 100
    fasttext_epochs: 1
  jobs: {general_words: 5000, example_queries: 100}

paper:
  thesaurus:
    {features: dependency, min_count: 2, top_features: 1000, max_words: null, comparison_tokens: 9_000_000}
  # The paper gives only the dimensions. The rest are customary for node2vec.
  network: {neighbours: 0, q: 0.5, walks: 10, window: 10, add_context: false, gloss_weight: 1.0}
  definitions:
    lstm_glove: &published-autoencoder
      hidden: 150
      learning_rate: 0.0001
      batch_size: 64
      batch_tokens: 6400
      epochs: 20
      patience: 5
      decay: false
      dropout: 0
      pooling: last
      weigh_senses: false
      centre: false
      tied: false
      freeze: false
      input_words: 50_000
      output_words: 50_000
      max_tokens: 100
      train_words: null
      free_bits: 0
      bag_weight: 0
    lstm_random: *published-autoencoder
    cpae:
      <<: *published-autoencoder
      hidden: 300
      learning_rate: 0.0003
      batch_size: 32
      epochs: 50
      output_words: 18_000
      freeze: true
    seq2seq: {<<: *published-autoencoder, pooling: mean, word_dropout: 0}
    vae: *published-autoencoder
    pretrained_sentences: false
    penalties: [0, 1, 2, 4, 8, 16, 32, 64]
    sweep_words: null
    sweep_epochs: null
    map_words: 5000
  fusion: {ablation_words: 100_000}
  evaluation: {resamples: 10_000, retrofit_threshold_corpus: 500}
  maps: {compared_words: 10_000}
  unseen: {vocabulary: 200_000}
  translation:
    # OpenNMT's default network, with the paper's optimiser.
    translator: &published-translator
      dim: 500
      hidden: 500
      layers: 2
      bidirectional: false
      input_feeding: true
      dropout: 0.3
      source_words: 50_000
      target_words: 50_000
      beam: 5
      test_pairs: null
      learning_rate: 0.0001
      decay: false
      batch_size: 64
      batch_tokens: 6400
      clip: 5.0
      patience: 4
      epochs: 40
    demo: {<<: *published-translator, epochs: 10}
