template:
  bootstrap: 5

reference:
  - title: Rules and objects
    contents: [purgefold-rules, purgefold-censoring, purgefold-folds, purgefold-lazy, purgefold-conditions]
  - title: Make folds
    contents:
      - has_concept("splitters")
  - title: Audit folds
    contents:
      - has_concept("audits")
  - title: Convert folds
    contents:
      - has_concept("conversions")
  - title: Backtest
    contents:
      - has_concept("backtests")
  - title: Data
    contents: [stock_panel]

articles:
  - title: Guides
    navbar: ~
    contents: [purgefold, choosing, forecasting, survival, predictors, modelling, comparing, backtesting, large-data]
  - title: Look-up
    navbar: Look-up
    contents: [other-tools, performance]
