"""Plain updates, as (question, old fact, current fact). They test the stores, and not the judge."""

UPDATES = [
    ("Where does Ana live?", "Ana lives in Ghent.", "Ana now lives in Turku."),
    ("Where does Ana work?", "Ana works at Acme.", "Ana now works at Globex."),
    ("What is Ana's phone number?", "Ana's phone number is 555-0101.", "Ana's phone number is 555-0199."),
    ("Who is Ana's manager?", "Ana's manager is Priya.", "Ana's manager is now Tomas."),
    ("Does Ana drink coffee?", "Ana drinks coffee.", "Ana no longer drinks coffee."),
]
