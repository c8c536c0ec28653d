"""Duplicates: SICK's sentence pairs, labelled for entailment in both directions."""

from common import arguments, print_table, read_tsv, sample, share
from pairs import OLDER, Fate, contenders


def is_sound(row: dict[str, str], fate: Fate) -> bool:
    return row["entailment_BA"] == "B_entails_A" if fate.retired == OLDER else row["entailment_AB"] == "A_entails_B"


def main() -> None:
    options = arguments(__doc__, size=1500)
    rows = sample(read_tsv(options.data / "sick/train.tsv"), options.size)
    results = [
        list(zip(rows, fates, strict=True)) for fates in contenders([(r["sentence_A"], r["sentence_B"]) for r in rows])
    ]
    two_way = [
        [fate for row, fate in result if (row["entailment_AB"], row["entailment_BA"]) == ("A_entails_B", "B_entails_A")]
        for result in results
    ]
    print_table(
        "SICK",
        [
            (
                "Automatic merges whose survivor entails the retired text",
                "≥ 95%",
                *(share(is_sound(r, f) for r, f in result if f.merged) for result in results),
            ),
            (
                "Two-way duplicates merged automatically",
                "≥ 45%",
                *(share(f.merged for f in fates) for fates in two_way),
            ),
            (
                "Two-way duplicates merged or proposed",
                "≥ 80%",
                *(share(f.merged or f.proposed == "merge_notes" for f in fates) for fates in two_way),
            ),
        ],
    )
    for row, fate in results[0] if options.show else ():
        if fate.merged and not is_sound(row, fate):
            print(f"retired the {fate.retired}: {row['sentence_A']} | {row['sentence_B']}")


if __name__ == "__main__":
    main()
