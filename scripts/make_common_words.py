"""Builds the list of words that masking lets through, from Debian's package of SCOWL.

apt-get install wamerican
python scripts/make_common_words.py /usr/share/dict
"""

import gzip
import sys
from pathlib import Path

TARGET = Path(__file__).parent.parent / "src/memtend/language/lexicon/common_words.txt.gz"


def main(folder: Path) -> None:
    listed = set((folder / "american-english").read_text(encoding="utf-8").split())
    # A word that is also listed with a capital is someone's name, or some place's.
    words = sorted(w for w in listed if w.isascii() and w.isalpha() and w.islower() and w.capitalize() not in listed)
    TARGET.write_bytes(gzip.compress("\n".join(words).encode(), mtime=0))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
