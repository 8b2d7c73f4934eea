"""Reads the fenced blocks of the manual."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

FENCE = re.compile(
    r"^(?: *<!-- (?P<note>[^\n]*) -->\n)?(?P<indent> *)```(?P<language>\S*)\n(?P<text>.*?)^ *```$",
    re.MULTILINE | re.DOTALL,
)


@dataclass
class Block:
    page: Path
    line: int
    language: str
    text: str
    file: str | None

    @property
    def place(self):
        return f"{self.page.relative_to(ROOT)}:{self.line}"

    @property
    def is_kernel(self):
        return self.language == "c" and "TEXELDB db" in self.text

    @property
    def located(self):
        """For a compiler, whose messages then name the page."""
        return f'#line {self.line} "{self.page}"\n{self.text}'


def blocks_of(page):
    """All but those marked `<!-- not run: why -->`."""
    text = page.read_text()
    for fence in FENCE.finditer(text):
        note = fence["note"] or ""
        if not note.startswith("not run: "):
            yield Block(
                page,
                text.count("\n", 0, fence.start("text")) + 1,
                fence["language"],
                re.sub(f"(?m)^{fence['indent']}", "", fence["text"]),
                note.removeprefix("file: ") if note.startswith("file: ") else None,
            )


def commands_of(block):
    """Each `$ command` of a console block, with the output shown for it."""
    return re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block.text, re.MULTILINE)


def links_of(page):
    """The file and the heading of each link within the repository."""
    for target in re.findall(r"\]\(([^):]+)\)", FENCE.sub("", page.read_text())):
        file, _, heading = target.partition("#")
        yield (page.parent / file if file else page), heading


def headings_of(page):
    titles = re.findall(r"^#+ (.*)$", FENCE.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}
