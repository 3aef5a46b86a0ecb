"""The example notebook runs on a real kernel, and so does the manual's example."""

import re
from pathlib import Path

import nbformat
from bs4 import BeautifulSoup
from nbclient import NotebookClient

ROOT = Path(__file__).parent.parent


def test_the_example_notebook_runs_and_displays_its_results(cli):
    notebook = nbformat.read(ROOT / "examples" / "notebook.ipynb", as_version=4)
    nbformat.validate(notebook)
    manual = re.search(r"```python\n(.*?)```", (ROOT / "docs" / "notebooks.md").read_text("utf-8"), re.DOTALL)[1]
    notebook.cells.append(nbformat.v4.new_code_cell(f"{manual}\n[game.move, len(ratings), len(examples) > 100]"))
    NotebookClient(notebook).execute(cwd=str(cli.folder), env=cli.environment | {"IPYTHONDIR": str(cli.folder)})

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert [output.output_type for output in outputs] == ["execute_result"] * 4  # and no warnings
    ratings, game, agreement, from_manual = (output.data for output in outputs)
    shown = [name.text for name in BeautifulSoup(ratings["text/html"], "html.parser").select("td b")]
    assert shown == [row["bot"] for row in cli.json("ratings", "t1")]
    assert shown.index("Mine") < shown.index("random")
    assert "to move" in game["text/html"]
    assert set(re.findall(r"'(\w+)': \d+", agreement["text/plain"])) == {"same", "different"}
    assert from_manual["text/plain"] == "[10, 2, True]"
