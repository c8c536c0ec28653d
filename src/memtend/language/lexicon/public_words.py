"""The words that may appear in something learned. A word that is on none of these lists is masked."""

import gzip
from functools import cache
from importlib.resources import files

from memtend.language.lexicon.grammar import words

# The shipped list leaves out every word that is also a name. These are needed too often to lose.
_ALSO_NAMES = words(
    """a i am as at be in it he begin best branch cabinet carrier cascades case cash chance creation creator cross day
    doctor dot enterprise establishment fields gap good head holder holiday hope house internet job jobs key left
    little long lot major media miles miss mobile more mount normal numbers page post pound price python rather
    reading representative ride root scopes sellers set shell short small strong target tell union visa weeks windows"""
)
LOWER_CASE_ONLY = words(
    """may will bill mark grant banks church fed land ms park rev sec summer wall ward wash waters sunny destiny
    harmony serenity sky rain river brook meadow willow sage clover blossom honey precious patience felicity
    liberty merry blessing miracle raven lark storm stormy winter spring forester gardener archer
    poppy ash ember haven journey legend maverick royalty
    aria jade sari scarlet ping fan ma temperance"""
)
_TECHNICAL = words(
    """ack addon admin api app apps arg args async attr auth autocomplete backend backorder backordered bool boolean
    cancelled cancelling checkin checkout cli config cpu cron csv cvv datetime db deduplicate deprecated dict dir dns
    dob email emails endpoint endpoints enum env eof errno etag filename filepath func git gb hostname html http https
    iban id idempotency idempotent ids inbox int invalid ip iso json jwt kb kwargs login logout lookup malformed max mb
    metadata min namespace nonrefundable num oauth offline ok online os overdraft param params parsable parse parser
    payload pdf plugin postcode prefix prepaid readonly rebase rebook rebooking refundable regex repo reschedule retries
    retry retryable retrying runtime schema sku sms sql ssh ssl stderr stdout str subprocess sync timeout timeouts
    timestamp timezone tls traceback tuple txn unarchive unassigned unauthenticated unauthorised uncommitted undeclared
    undeliverable unhandled unparsable unprocessable unreachable unrecognised unshipped unsubscribe unverified upsert
    uri url urls username utc utf uuid validation validator voicemail waitlist webhook website whitespace wifi workflow
    workspace writable xml yaml zipcode authorised authorisation cheque colour licence organisation
    barcode chargeback checksum clickable copay dataset denylist ebook formulary geocode mutex onboarding promo rollback
    screenshot sim sprint timesheet whitelist"""
)
# What errors are made of. These stay even where a caller's argument or a capital letter would have them masked.
ERROR_WORDS = words(
    """error errors exception failed failure fatal invalid missing required unknown unexpected unsupported not no found
    bad request requests too many large long internal server service gateway unavailable available timeout timed out
    forbidden unauthorized denied permission access conflict exists exist already expired exceeded limit rate quota
    method allowed unprocessable entity content precondition payment insufficient connection refused reset such file
    directory client must cannot can be is are was should value type format argument parameter field id please try
    again retry use first before after empty enough errno err"""
)


@cache
def public_words() -> frozenset[str]:
    packed = files(__package__).joinpath("common_words.txt.gz").read_bytes()
    return words(gzip.decompress(packed).decode()) | _ALSO_NAMES | _TECHNICAL | LOWER_CASE_ONLY | ERROR_WORDS
