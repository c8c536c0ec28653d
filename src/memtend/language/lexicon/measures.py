"""Number words, units and the names of days and months."""

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth".split()
NUMBER_WORDS = {word: n for n, word in enumerate(_SMALL)} | {word: 20 + 10 * n for n, word in enumerate(_TENS)}
ORDINALS = {word: n + 1 for n, word in enumerate(_ORDINALS)}
MULTIPLIERS = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
SHORT_MULTIPLIERS = {"k": 10**3, "m": 10**6, "b": 10**9, "bn": 10**9}
CURRENCIES = {"$": "usd", "€": "eur", "£": "gbp", "¥": "jpy", "₹": "inr"}

_UNITS = """
usd,dollar|eur,euro|gbp|jpy,yen|inr,rupee|chf|%,percent|ms,millisecond|second,sec,s|minute,min|hour,hr,h|day,d
week,wk|month|year,yr|kg,kilo,kilogram|g,gram|mg,milligram|mcg,microgram|lb,pound|oz,ounce|km,kilometre,kilometer
m,metre,meter|cm,centimetre,centimeter|mm|mile,mi|ft,foot,feet|inch,inches|l,litre,liter|ml|kb,kilobyte|mb,megabyte
gb,gigabyte|tb,terabyte|°c,celsius|°f,fahrenheit|degree,°|time,x|px,pixel
"""
_SPELLINGS = [group.split(",") for line in _UNITS.split("\n") if line for group in line.split("|")]
UNITS = {
    spelling: group[0]
    for group in _SPELLINGS
    for word in group
    for spelling in ((word, word + "s") if len(word) > 1 else (word,))
}
CONVERSIONS = {"minute": ("second", 60), "hour": ("second", 3600), "week": ("day", 7)}

MONTHS = "january february march april may june july august september october november december".split()
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
