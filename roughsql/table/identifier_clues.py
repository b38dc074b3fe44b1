"""What a column's name and the look of its values say about whether it is an identifier."""

import re
from collections.abc import Sequence
from enum import Enum, auto


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


PEOPLE = _set(
    "account acct applicant author borrower buyer candidate cardholder child client cliente cust"
    " customer doctor donor driver emp employee guest holder household kunde kunden member owner"
    " participant passenger patient person player policyholder respondent seller student"
    " subscriber tenant user usuario visitor worker"
)
NUMBERED_PEOPLE = _set("client customer member participant patient person respondent subject user")
"""As a number, `account` may be a balance, `emp` a head count and `address` the years there."""
RECORDS = _set(
    "application booking card case claim contract device invoice job loan order policy receipt"
    " record reservation sample serial session shipment subject ticket tracking transaction txn"
    " visit"
)
PLATES = _set("licenseplate licenceplate numberplate")
ID_WORDS = _set("id uid uuid guid pk identifier")
KEY_ENDINGS = _set("no nr nbr key code ref reference serial hash token")
COUNT_ENDINGS = _set("num number nummer")
"""These end `order_number`, but also `reynolds_number` and `follower_num`."""
ENDS_IN_ID = re.compile(
    r"(aid|bid|acid|brid|grid|drid|fluid|gid|lid|mid|oid|pid|quid|vid|kid|arid|uid)$"
)
"""Ordinary words: `paid`, `maxbid`, `valid`, `humid`, `lipid`, `thyroid`, `covid`."""
ROW_NUMBER = re.compile(r"(row|line|obs)?(no|nr|num|number|index|idx)|row|unnamed|indexlevel")
PERSON_NAME = re.compile(r"(first|last|full|given|family|middle|sur|nick|user|nach|vor)name")
PERSONAL_NUMBER = re.compile(
    r"(phone|telefon|telefono|mobile|msisdn|ssn|iban|passport|creditcard|imei"
    r"|^(tel|fax|cell|card|mrn|nhs|cpf))(no|nr|num|number)?$"
)
MEASURES = _set(
    "age amount area balance cost count date day days depth distance dose duration epoch height"
    " hour hours income length level mass minute minutes month months percent percentile period"
    " points price quantity rank rate rating salary score second seconds size speed temp"
    " temperature tenure time timestamp total value volume week weeks weight width year years"
    " altitude bytes elevation fee gain loss mileage population pressure profit revenue sales spend"
)

CONTACT = re.compile(
    r"""(?x)
      [^\s@]@[\w-]+(\.[\w-]+)*\.[^\W\d]{2}                          # email, anywhere in the text
    | ^\+\d([ ()./-]{0,2}\d){8,14}$                                 # international phone
    | ^(1[ .-])?(\(\d{3}\)\ ?|\d{3}[ .-])\d{3}[ .-]\d{4}(\ ?x\d+)?$ # North American phone
    | ^\(?0\d{1,4}\)?[ /-]{1,3}\d([ -]?\d){6,8}$ | ^0\d{4}\ \d{6}$  # phone with a trunk prefix
    | ^\d{3}-\d\d-\d{4}$                                            # social security number
    | ^\d{4}([ -]\d{4}){3}$                                         # payment card
    | ^[A-Z]{2}\d\d\ ?[A-Z\d]{4}(\ ?\d){7}(\ ?[A-Z\d]){0,19}$       # IBAN
    | ^\d+\w?,?\ (\S+\ ){1,3}(?i:st|street|ave|avenue|rd|road|lane|ln|drive|dr|blvd|way)\b
    | (?i:stra(ss|ß)e|str\.|weg|gasse|straat)\ \d                   # street addresses
    """
)
TOKEN = re.compile(
    r"""(?xi)
      [\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12} | ^(0x)?(?=.*[a-f])[\da-f]{16,}$  # UUID, hash
    | ^[a-z]+://\S | ^www\.\S | ^@\w+$                                         # URL, handle
    | ^(?=.*[a-z])[a-z\d]{13}\d{4}$                                            # vehicle
    | ^\d{2,3}(\.\d{1,3}){3}(/\d+)?$ | ^([\da-f]{0,4}:){4,7}[\da-f]{1,4}$      # IP, MAC
    """
)
SHAPE_SHARE = 0.2
"""A column may mix addresses with placeholders or other text, and still gives them away."""
GIVEN_NAMES = _set(
    "mr mrs ms miss dr aaron adam ahmed alan alex alexander ali alice amanda amy ana andrea andrew"
    " angela ann anna anne anthony ashley barbara ben benjamin betty bob brandon brian carl carla"
    " carlos carol charles chris christopher claire clara dan daniel dave david deborah donald"
    " donna edward elena elizabeth emily emma eric eva eve fatima frank gary george grace hannah"
    " hans helen henry ivan jack jacob james jan jane jason jean jeffrey jennifer jessica john"
    " jonathan jose joseph joshua juan julia justin karen kate kenneth kevin kimberly laura"
    " lauren liam linda lisa lucas luis margaret maria marie mark mary matthew melissa mia michael"
    " michelle mike mohamed mohammed muhammad nancy nicholas nicole noah olga oliver olivia omar"
    " patricia patrick paul peter pierre priya rachel rahul rebecca richard robert ryan sam samuel"
    " sandra sara sarah scott sofia sophia sophie stephanie stephen steven susan thomas timothy"
    " tom wei william yuki"
)
GIVEN_NAME_SHARE = 0.25
"""Places and brands named after people stay well below this. Lists of people lie above it."""


class Clue(Enum):
    """The strongest sign that a column names things. Each asks for more values than the last."""

    CONTACT = auto()
    """Values that are addresses, phone numbers or people's names. Even one must not get out."""
    PERSONAL = auto()
    """`customer_id`, `last_name`. With two values, such a column is a flag."""
    TOKEN = auto()
    """UUIDs, hashes, URLs, `customer`, `member_no`. A handful of these are categories."""
    KEY = auto()
    """`store_id`, `order_no`, `name`. These are categories while their values recur often."""
    WEAK = auto()
    """`item_code`, `index`. These count only if nearly all values differ."""


def name_clue(name: str, *, text: bool) -> Clue | None:
    """What a name says, if the column holds text or else whole numbers."""
    words = words_of(name)
    if not words:
        return None
    if words[0] == "id" and len(words) == 2 and words[1] not in MEASURES:  # id_cliente
        words.reverse()
    stem, last = ["", *words][-2:]
    if last in ID_WORDS:
        return Clue.PERSONAL if stem in PEOPLE or not stem else Clue.KEY
    if last in KEY_ENDINGS | COUNT_ENDINGS and stem in PEOPLE | RECORDS:
        return Clue.TOKEN if stem in PEOPLE else Clue.KEY
    if text and (PERSON_NAME.fullmatch(stem + last) or PERSON_NAME.fullmatch(last)):
        return Clue.PERSONAL
    if text and last == "name" and stem in PEOPLE - {"account"}:
        return Clue.PERSONAL
    if not stem and last in (PEOPLE if text else NUMBERED_PEOPLE):
        return Clue.TOKEN
    if text and (last in ("address", "email", "login") or stem + last in PLATES):
        return Clue.TOKEN
    if not stem and text and last in RECORDS | {"name"}:
        return Clue.KEY
    if last in KEY_ENDINGS and stem not in ("zip", "post", "postal"):
        return Clue.WEAK
    return Clue.WEAK if ROW_NUMBER.fullmatch("".join(words)) else None


def value_clue(name: str, examples: Sequence[str]) -> Clue | None:
    """What some of a column's distinct values say."""

    def share(count: int) -> float:
        return count / max(len(examples), 1)

    texts = [example[:300].strip() for example in examples]
    long_numbers = sum(sum(map(str.isdigit, text)) >= 7 for text in texts)
    if names_a_personal_number(name) and share(long_numbers) >= SHAPE_SHARE:
        return Clue.CONTACT
    if share(sum(bool(CONTACT.search(text)) for text in texts)) >= SHAPE_SHARE:
        return Clue.CONTACT
    people = sum(map(_is_full_name, texts))
    if words_of(name)[-1:] == ["name"]:
        people += sum(text.lower() in GIVEN_NAMES for text in texts)
    if people > 2 and share(people) >= GIVEN_NAME_SHARE:
        return Clue.CONTACT
    tokens = sum(bool(TOKEN.search(text)) or _is_numbered_person(text) for text in texts)
    return Clue.TOKEN if share(tokens) >= SHAPE_SHARE else None


def names_a_personal_number(name: str) -> bool:
    """True for `phone` and `ssn`. It takes long numbers too: `phone` may hold yes or no."""
    return bool(PERSONAL_NUMBER.search("".join(words_of(name))))


def names_a_measurement(name: str) -> bool:
    return not MEASURES.isdisjoint(words_of(name))


def has_id_name(name: str) -> bool:
    """True for names such as `id`, `order_no`, `customerKey` and `ID_client`."""
    return name_clue(name, text=False) is not None


def words_of(name: str) -> list[str]:
    """The words of a name in lower case. `customerid` and `EMPNO` are two."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name)
    words = re.findall(r"[^\W\d_]+", spaced.replace("#", " no ").lower())
    if not words or words[-1] in ID_WORDS:
        return words
    *before, last = words
    for ending in sorted(ID_WORDS | KEY_ENDINGS | COUNT_ENDINGS | {"name"}):
        if last.endswith(ending) and last.removesuffix(ending) in PEOPLE | RECORDS | {"item"}:
            return [*before, last.removesuffix(ending), ending]
    if len(last) > 4 and last.endswith("id") and not ENDS_IN_ID.search(last):
        return [*before, last[:-2], "id"]
    return words


def _is_numbered_person(text: str) -> bool:
    """`CUST-00051` or `user_17`."""
    numbered = re.fullmatch(r"([a-z]+)[-_ #]?[0-9]+", text.lower())
    return numbered is not None and numbered[1] in PEOPLE


def _is_full_name(text: str) -> bool:
    """`Ann Lee`, `Lee, Ann` or `Lee, Mrs. Ann`."""
    words = (text.partition(",")[2] or text).replace(".", " ").lower().split()
    return (
        2 <= len(text.replace(",", " ").split()) <= 4
        and not any(map(str.isdigit, text))
        and bool(words)
        and words[0] in GIVEN_NAMES
    )
