# Figures as two papers print them. A pair is a mean and a standard deviation.
# A test set is DATA:SPLIT. A table with `if_varied` is shown only where that setting varies.

papers:
  promptsub:
    authors: Shi et al.
    reference: Ning Shi, Bradley Hauer and Grzegorz Kondrak, “Lexical Substitution as Causal Language Modeling”
  lsllama:
    authors: Baez and Saggion
    reference: "Anthony Baez and Horacio Saggion, “LSLlama: Fine-Tuned LLaMA for Lexical Simplification” (poster)"

tables:
  - paper: promptsub
    place: Table 2
    note: The systems of Table 2 use GeneSis's post-processing.
    test_sets: ["ls07:test", "semeval07:all"]
    metrics: [best, best-m, oot, oot-m, p@1]
    systems:
      GeneSis (bart-large): [[19.2, 0.6], [31.1, 1.5], [45.7, 3.7], [60.0, 4.6], [47.9, 1.1]]
      GeneSis+WN (bart-large): [[20.6, 0.8], [33.2, 1.7], [50.0, 2.4], [65.1, 2.4], [49.2, 1.9]]
      PromptSub (gpt2-medium): [[21.4, 0.2], [35.8, 0.3], [50.5, 0.2], [66.2, 0.4], [50.4, 0.3]]
      PromptSub+ (gpt2-medium): [[21.5, 0.2], [35.9, 0.4], [51.1, 0.2], [67.0, 0.5], [50.7, 0.3]]

  - paper: promptsub
    place: Table 3
    note: Table 3 holds both complete systems and generation steps, such as PromptSub.
    test_sets: &ls14 ["ls14:test", "coinco:test"]
    metrics: [best, best-m, oot, oot-m, p@1]
    systems:
      BalAdd: [5.6, 11.9, 20.0, 33.8, 11.8]
      SubstituteVector: [8.1, 17.4, 26.7, 46.2, null]
      BERT: [14.5, 33.9, 45.9, 69.9, 56.3]
      GeneSis: [13.8, 30.4, 45.6, 72.3, 58.8]
      LexSubCon: [11.3, 23.8, 33.6, 54.4, 41.3]
      GR-RoBERTa: [13.1, 28.8, 40.9, 66.6, 48.8]
      ParaLS: [13.8, 29.5, 41.7, 65.6, 50.0]
      ParaLS*: [16.8, 35.4, 48.3, 75.0, 57.8]
      PromptSub: [14.5, 33.1, 46.2, 72.9, 57.7]
      PromptSub+: [14.9, 33.9, 47.0, 73.9, 59.5]

  - paper: promptsub
    place: Table 4, complete systems
    test_sets: &ls21 ["ls21:test", "swords:test"]
    metrics: [f10a, f10c]
    systems:
      BERT (Zhou et al., 2019): [17.4, 27.5]
      GeneSis (Lacerra et al., 2021b): [23.3, 43.0]
      GPT-3 (Lee et al., 2021): [22.7, 36.3]
      WordTune (Lee et al., 2021): [23.4, 33.2]
      CALS (Yang et al., 2022): [16.7, 28.4]
      mBERT (Wada et al., 2022): [12.4, 22.6]
      SpanBERT (Wada et al., 2022): [20.9, 34.0]
      MPNet (Wada et al., 2022): [22.0, 34.1]
      XLNet (Wada et al., 2022): [23.3, 37.4]
      ELECTRA (Wada et al., 2022): [23.2, 36.7]
      DeBERTa-V3 (Wada et al., 2022): [24.5, 39.9]
      BART (Wada et al., 2022): [23.5, 37.2]
      ParaLS (Qiang et al., 2023): [23.5, 38.6]
      ParaLS* (Qiang et al., 2023): [24.9, 40.1]

  - paper: promptsub
    place: Table 4, generation step only
    test_sets: *ls21
    metrics: [f10a, f10c]
    systems:
      GPT-3 (Lee et al., 2021): [22.2, 34.3]
      WordTune (Lee et al., 2021): [22.8, 32.1]
      BERT (Wada et al., 2022): [20.7, 34.4]
      BERT-K (Wada et al., 2022): [15.7, 24.4]
      BERT-M (Wada et al., 2022): [10.7, 16.5]
      CILex3 (Seneviratne et al., 2022): [19.9, 31.5]
      ParaLS* (Qiang et al., 2023): [22.8, 37.0]
      PromptSub: [23.2, 45.4]
      PromptSub+: [24.0, 46.4]

  - paper: promptsub
    place: Table 5
    if_varied: model
    test_sets: *ls14
    metrics: [best, best-m, oot, oot-m]
    systems:
      PromptSub (gpt2): [13.8, 31.7, 43.8, 68.8]
      PromptSub (gpt2-medium): [14.5, 33.1, 46.2, 72.9]
      PromptSub (gpt2-large): [14.7, 34.5, 46.2, 72.4]
      PromptSub+ (gpt2): [14.1, 32.4, 44.3, 69.4]
      PromptSub+ (gpt2-medium): [14.9, 33.9, 47.0, 73.9]
      PromptSub+ (gpt2-large): [15.1, 34.9, 46.8, 72.9]

  - paper: promptsub
    place: Table 5
    if_varied: model
    test_sets: *ls21
    metrics: [f10a, f10c]
    systems:
      PromptSub (gpt2): [22.1, 42.6]
      PromptSub (gpt2-medium): [23.2, 45.4]
      PromptSub (gpt2-large): [23.8, 46.7]
      PromptSub+ (gpt2): [22.8, 44.3]
      PromptSub+ (gpt2-medium): [24.0, 46.4]
      PromptSub+ (gpt2-large): [23.8, 47.6]

  - paper: promptsub
    place: Table 6
    if_varied: sampling
    test_sets: *ls21
    metrics: [f10a, f10c, p@1, p@3, r@10]
    systems:
      TopSub (gpt2): [20.9, 39.9, 69.4, 57.8, 40.1]
      FreqSub (gpt2): [22.0, 42.3, 71.0, 60.7, 42.5]

  - paper: promptsub
    place: Table 7
    if_varied: template
    test_sets: *ls21
    metrics: [f10a, f10c, p@1, p@3, r@10]
    systems:
      BaseP (gpt2): [21.1, 37.6, 72.7, 58.3, 38.6]
      InfoP (gpt2): [20.7, 38.4, 72.3, 59.0, 39.5]
      AugP (gpt2): [22.1, 42.2, 71.9, 62.0, 43.6]
      ExP (gpt2): [22.0, 42.3, 73.0, 62.6, 43.4]

  - paper: lsllama
    place: NNSeval
    test_sets: ["nnseval:test"]
    metrics: &poster
      - poster-acc@1
      - poster-acc@1@top1
      - poster-acc@2@top1
      - poster-acc@3@top1
      - poster-potential@3
      - poster-potential@5
      - poster-potential@10
      - poster-map@3
      - poster-map@5
      - poster-map@10
    systems:
      LSBert: [0.4310, 0.2469, 0.3766, 0.4519, 0.6946, 0.7699, 0.8619, 0.2894, 0.2180, 0.1349]
      UniHD: [0.5732, 0.2803, 0.3849, 0.4435, 0.7824, 0.8619, 0.9163, 0.3661, 0.2659, 0.1629]
      LSLlama: [0.4519, 0.3096, 0.3808, 0.4686, 0.7657, 0.8536, 0.8703, 0.3233, 0.2513, 0.1425]

  - paper: lsllama
    place: BenchLS
    note: LSLlama's figures appear to cover only the first 500 of the 929 rows.
    test_sets: ["benchls:test"]
    metrics: *poster
    systems:
      LSBert: [0.6631, 0.3703, 0.5016, 0.5748, 0.8396, 0.8859, 0.9225, 0.4471, 0.3341, 0.2042]
      UniHD: [0.7234, 0.3057, 0.4564, 0.5436, 0.8751, 0.9214, 0.9483, 0.4766, 0.3552, 0.2137]
      LSLlama: [0.7820, 0.4700, 0.5700, 0.6460, 0.9420, 0.9720, 0.9760, 0.5519, 0.4329, 0.2453]

  - paper: lsllama
    place: LexMTurk
    test_sets: ["lexmturk:test"]
    metrics: *poster
    systems:
      LSBert: [0.8300, 0.3200, 0.4300, 0.4920, 0.9620, 0.9680, 0.9900, 0.6044, 0.4591, 0.2865]
      UniHD: [0.8480, 0.4060, 0.5560, 0.6260, 0.9700, 0.9900, 1.0000, 0.6067, 0.4638, 0.2893]
      LSLlama: [0.8060, 0.4680, 0.5740, 0.6440, 0.9700, 0.9860, 0.9880, 0.5777, 0.4556, 0.2620]
