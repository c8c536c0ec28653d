"""The names by which a host may set the attributes that are also read from speech."""

from memtend.records.entity import attribute_name

_SINGLE = """home city location residence lives_in home_city|hometown home_town|employer company works_at workplace
|role job job_title title occupation profession|name full_name|time_zone timezone tz|age|diet|email email_address e_mail
|phone_number phone|favourite_colour favorite_color"""
_MANY = "allergy allergies|language languages speaks|likes like|dislikes dislike|goal goals|pet pets"
_KNOWN = {
    name: (names.split()[0], groups is _MANY)
    for groups in (_SINGLE, _MANY)
    for names in groups.split("|")
    for name in names.split()
}


def known_attribute(name: str) -> tuple[str, bool] | None:
    """The attribute that `name` means, and whether it takes many values: "city" gives ("home", False)."""
    return _KNOWN.get(attribute_name(name))
