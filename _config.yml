title: Survival Analysis, Step by Step
author: The survteach authors
copyright: "2027"

only_build_toc_files: true
exclude_patterns: [".*", ".*/**", _build, docs, my-notebooks, notebooks, survteach, tests, tools, "*.md"]

execute:
  execute_notebooks: inline # the kernel runs while the page is read, so {calc} can ask it
  eval_regex: ".*"
  show_tb: true
  timeout: 300

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

bibtex_bibfiles: [book/references.bib]

latex:
  use_jupyterbook_latex: false # its document class needs 1.4 GB of fonts
  latex_documents: {targetname: book.tex}

sphinx:
  config:
    # https://github.com/OWNER/NAME gives launch buttons: see docs/publishing.md.
    survteach_repository: ""

    # Listed in full to leave out sphinx_thebe, which throws a script error on every page.
    extensions:
      - sphinx_togglebutton
      - sphinx_copybutton
      - myst_nb
      - jupyter_book
      - sphinx_comments # unused, but jupyter-book passes it settings
      - sphinx_external_toc
      - sphinx_multitoc_numbering # chapter numbers run on from part to part
      - sphinx_design
      - sphinx_book_theme
      - sphinx.ext.autodoc
      - sphinx.ext.githubpages # writes .nojekyll, without which GitHub hides _static
      - sphinx.ext.napoleon
      - sphinx_exercise
      - sphinx_proof
      - sphinxcontrib.bibtex
      - survbook
      - survprint

    language: en
    math_numfig: true
    math_eqref_format: "({number})"
    exercise_style: solution_follow_exercise
    bibtex_reference_style: author_year_round
    bibtex_default_style: surname_first

    # The button copies an example without its prompts and outputs.
    copybutton_prompt_text: '>>> |\.\.\. '
    copybutton_prompt_is_regexp: true

    autodoc_member_order: bysource
    autodoc_typehints: none
    napoleon_google_docstring: false
    napoleon_use_ivar: true
    napoleon_use_rtype: false

    nb_render_markdown_format: myst # explain() writes tables and dollar math
    nb_merge_streams: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    nb_ipywidgets_js: {}
    nb_mime_priority_overrides:
      - [html, "application/vnd.jupyter.widget-view+json", null]
      - [latex, text/html, 1] # survprint turns it into LaTeX, so paper shows what the site does
      - [latex, image/svg+xml, 2]

    print_on_one_page: [book/formulas]

    mathjax_path: mathjax/tex-chtml.js
    mathjax3_config:
      # An unknown macro is then an error that the tests see, not merely red text.
      tex: {packages: {"[-]": [noundefined]}}
      # Else Tab stops at every formula on the way to a control.
      options: {menuOptions: {settings: {inTabOrder: false}}}

    templates_path: [book/_ext/templates]
    html_static_path: [book/_static]
    html_css_files: [page.css, boxes.css, cells.css, print.css, appendices.css]
    html_js_files: [labels.js, print.js, mode.js, drawers.js, [scrolling.js, {defer: defer}]]
    html_additional_pages: {search: search.html}
    html_context: {default_mode: auto} # the device's mode, until the reader chooses one
    html_copy_source: false
    html_domain_indices: false
    html_use_index: false # book/general-index.md takes its place
    html_theme_options:
      search_bar_text: Search this book
      navbar_persistent: [] # else a second search box takes a bar of its own
      home_page_in_toc: true
      collapse_navbar: true # else each page copies every heading of the book, only to drop them
      use_fullscreen_button: false
      extra_footer: Text under CC BY 4.0, code under the MIT licence, data under its own terms.
  local_extensions:
    survbook: book/_ext
    survprint: book/_ext
