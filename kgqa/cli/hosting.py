"""export-space."""

import argparse
import shlex

import kgqa


def export_space(options: argparse.Namespace) -> None:
    from kgqa.formats.question_files import read_texts

    questions = read_texts(options.questions) if options.questions else []
    given = {"static": options.static, "questions": questions, "force": options.force}
    public = kgqa.export_space(options.folder, options.workspace or (), **given)
    print(f"Wrote {options.folder}. Uploading it makes this data public:", *public, sep="\n  - ")
    print("\nUpload it with:\n  hf auth login")
    print(f"  hf repos create USER/kgqa --type space --sdk {'static' if options.static else 'gradio'}")
    print(f"  hf upload USER/kgqa {shlex.quote(str(options.folder))} . --type space --delete '*'")
    if not options.static:
        print("A Gradio Space needs a paid plan; --static writes a gallery for a free one.")
