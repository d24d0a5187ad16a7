from generators.reference import FOLDER, PAGES, text_of

for name in PAGES:
    (FOLDER / f"{name}.md").write_text(text_of(name), encoding="utf-8")
