"""Wrong merges: PAWS pairs share their words, and more than half differ in meaning."""

from common import arguments, print_table, read_tsv, sample, share
from pairs import contenders


def main() -> None:
    options = arguments(__doc__, size=500)
    rows = sample(read_tsv(options.data / "paws/dev.tsv"), options.size)
    results = [
        list(zip(rows, fates, strict=True)) for fates in contenders([(r["sentence1"], r["sentence2"]) for r in rows])
    ]
    print_table(
        "PAWS",
        [
            (
                measure,
                target,
                *(share(fate.merged for row, fate in result if row["label"] == label) for result in results),
            )
            for measure, target, label in (
                ("Non-paraphrases merged", "≤ 3%", "0"),
                ("Paraphrases merged", "≥ 30%", "1"),
            )
        ],
    )
    for row, fate in results[0] if options.show else ():
        if fate.retired and row["label"] == "0":
            print(f"{fate.status}: {row['sentence1']} | {row['sentence2']}")


if __name__ == "__main__":
    main()
