title: How much training data do you need?
author: the nyqlab authors
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [.venv, _build, notebooks]
bibtex_bibfiles: [book/references.bib]

# Set the URL of your GitHub repository to give each chapter Binder and Colab buttons. They open
# the notebooks that .github/workflows/pages.yml pushes to the gh-pages branch.
repository:
  url: ""
  branch: main

execute:
  execute_notebooks: cache

parse:
  myst_enable_extensions: [attrs_block, colon_fence, deflist, dollarmath, smartquotes]

html:
  home_page_in_navbar: true

sphinx:
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - sphinx_exercise
    - nyqlab.publish.extension
  recursive_update: true
  config:
    include_patterns: ["book/**"]
    templates_path: [book/_templates]
    html_context: {default_mode: auto}
    html_static_path: [book/_static]
    html_css_files: [book.css, figures.css, launch.css]
    html_js_files: [arrive.js, drawers.js, explorer.js, launch.js, scrollers.js]
    html_copy_source: false
    html_use_index: false
    # Prompts and outputs are left out of a copied example.
    copybutton_exclude: ".linenos, .gp, .go, .gt, .gr"
    html_theme_options:
      # Anything here makes a second header. Its hidden menu button takes the script of ours.
      navbar_persistent: []
      use_download_button: false
      use_fullscreen_button: false
      logo: {text: "How much training data do you need?"}
    numfig: false
    myst_heading_anchors: 2
    bibtex_default_style: plain
    # MyST curls the quotes of prose. Those of a docstring's types must stay as they are typed.
    smartquotes_action: De
    autodoc_typehints: none
    autodoc_member_order: bysource
    # As a field list, an attribute would lose its last underscore.
    napoleon_custom_sections: [[Attributes, params_style]]
    nb_ipywidgets_js: {}
    nb_merge_streams: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    mathjax3_config:
      options: {enableMenu: false}
    # A glossary term of several words is linked wherever it is first used. So are these wordings,
    # which have no other meaning in the book. Other single words are linked only where defined.
    glossary_wordings:
      Activation: [activation]
      Adam: [Adam]
      Alias: [alias, aliased, aliasing]
      Bandwidth: [bandwidth, band-limited]
      Cross-validation: [cross-validated]
      Darts: [darts]
      Dropout: [dropout]
      Eigenvector: [eigenvector, eigenvalue]
      Frequency principle: [spectral bias]
      Jittered design: [jittered]
      Manifold: [manifold]
      Overfitting: [overfit, overfitting]
      Oversampling: [oversampling]
      Periodogram: [periodogram]
      Pilot: [pilot]
      Poisson-disk design: [Poisson-disk]
      Regulariser: [regulariser]
      Residual: [residual]
      Sobol design: [Sobol]
      Softmax classifier: [softmax]
      Spectrum: [spectrum]
      Tone: [tone]
      Torus: [torus]
      Unknowns: [unknowns]
