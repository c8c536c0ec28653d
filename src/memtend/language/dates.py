"""How a date is written in a text, as parts of patterns. `records.times.to_utc` reads the ISO forms."""

from memtend.language.lexicon import measures

ISO_DAY = r"\d{4}-\d\d-\d\d"
ISO_MOMENT = rf"{ISO_DAY}(?:[T ]\d\d:\d\d(?::\d\d)?Z?)?"
_MONTH = "(?:" + "|".join(f"{month[:3]}(?:{month[3:]})?" for month in measures.MONTHS) + r"|sept)\b"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?\b(?![:.]\d|[ ]?[ap]\.?m\b)"
SPELLED_DAY = rf"(?ai:{_DAY}[ ](?:of[ ])?{_MONTH}|{_MONTH}\.?[ ]{_DAY})(?:,?[ ]\d{{4}}\b)?"
SPELLED_MONTH = rf"(?ai:{_MONTH})[ ]\d{{4}}\b"
