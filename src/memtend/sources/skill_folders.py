"""Writes skills as folders with a SKILL.md, which other agents can load."""

import json
from collections.abc import Sequence
from pathlib import Path

from memtend.errors import InputError
from memtend.records.skills import Skill

_MAX_DESCRIPTION = 1_024
_NOT_TEXT = ("y", "n", "yes", "no", "on", "off", "true", "false", "null")
_OURS = "  generator: memtend\n"


def skill_markdown(skill: Skill) -> str:
    metadata = {"id": skill.id, "status": skill.status, "tools": " ".join(skill.tools), "runs": str(skill.runs)}
    # A JSON string is a YAML string, and keeps a name such as "404" or "no" from being read as something else.
    name = skill.name if skill.name[0].isalpha() and skill.name not in _NOT_TEXT else json.dumps(skill.name)
    return (
        f"---\nname: {name}\n"
        f"description: {json.dumps(skill.when[:_MAX_DESCRIPTION], ensure_ascii=False)}\n"
        f"metadata:\n{_OURS}"
        + "".join(f"  {key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in metadata.items())
        + f"---\n\n# {skill.name}\n\n{skill.body}\n"
    )


def write_skills(skills: Sequence[Skill], folder: Path) -> list[Path]:
    """The files written. One that memtend did not write is never replaced."""
    files = [folder / skill.name / "SKILL.md" for skill in skills]
    try:
        for file in files:
            if file.exists() and _OURS not in file.read_text(encoding="utf-8", errors="replace"):
                raise InputError(f"{file} was not written by memtend; move it, or export to another folder")
        for skill, file in zip(skills, files, strict=True):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(skill_markdown(skill), encoding="utf-8", newline="\n")
    except OSError as error:
        raise InputError(f"cannot write skills to {folder}: {error.strerror}") from None
    return files
