"""Which column of a log holds what."""

import re
from collections.abc import Mapping, Sequence

from mining.logs.options import LogError

#: The usual names of each role, the likeliest first. In UBI, `user_query` is what was typed and `query`
#: what the engine ran, and `client_id` is on every row while `user_id` needs a sign-in.
_NAMES = {
    "query": "userquery query searchquery querytext rawquery searchterm searchterms searchstring searchtext "
    "searchphrase searchkeyword querystring keyword keywords search q term terms text",
    "user": "user clientid userid anonid uid userpseudoid visitorid visitor anonymousid distinctid "
    "customerid customer cookieid cookie deviceid userhash username",
    "session": "session sessionid sid sessionkey visitid visit",
    "time": "time timestamp querytime searchtime datetime eventtime eventtimestamp ts createdat searchedat "
    "timeutc unixtime epoch",
    "date": "date day querydate searchdate eventdate",
    "position": "position pos sequence seq sequencenumber step order turn querynumber queryindex",
    "application": "application",
}
_SHOWN_COLUMNS = 20


def _key(name: str) -> str:
    # A search engine's dump wraps each record in `_source`.
    return re.sub(r"[\W_]+", "", name.casefold().removeprefix("_source.")) or name.strip()


def find_roles(names: Sequence[str], chosen: Mapping[str, str]) -> dict[str, int]:
    """The position of each role that is found, by the user's choice or else by its usual names."""
    positions = {_key(name): position for position, name in reversed(list(enumerate(names)))}
    numbered = {str(position + 1): position for position in range(len(names))} | positions
    roles = {role: numbered[_key(name)] for role, name in chosen.items() if _key(name) in numbered}
    for role, usual in _NAMES.items():
        free = [positions[key] for key in usual.split() if key in positions]
        free = [position for position in free if position not in roles.values()]
        if free and role not in chosen:
            roles[role] = free[0]
    if "time" not in roles and "time" not in chosen and "date" in roles:
        roles["time"] = roles.pop("date")
    return roles


def require_roles(names: Sequence[str], chosen: Mapping[str, str]) -> dict[str, int]:
    """As `find_roles`, but the roles must be enough to put each user's queries in order."""
    roles = find_roles(names, chosen)
    unused = [name for position, name in enumerate(names) if name and position not in roles.values()]
    if missing := [role for role in chosen if role not in roles]:
        problem = f"There is no column {chosen[missing[0]]!r} for the {missing[0]}."
    elif "query" not in roles:
        problem = "No column of queries was found. Name it with --query-column."
    elif not roles.keys() & {"user", "session"}:
        problem = "No column of users or sessions was found. Name one with --user-column or --session-column."
    elif unused and not roles.keys() & {"time", "position"}:
        problem = (
            "No column of times or positions was found. Name one with --time-column or --position-column."
        )
    else:
        return roles
    listed = ", ".join(name[:40] for name in names[:_SHOWN_COLUMNS])
    if listed.startswith("1, 2"):
        raise LogError(f"{problem} No header was found, so the columns go by number: {listed}.")
    raise LogError(f"{problem} The columns are: {listed}.")
