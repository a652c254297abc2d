"""Words that web text ranks high, and that we never volunteer as a label or a suggestion."""

import re

_ANYWHERE = "fuck|shit|cunt|bitch|porn|nigg|slut|whore|fagg|blowjob|dildo|gangbang|masturbat"
_WHOLE = """
    anal arse arsehole ass asses asshole bastard bdsm bollock boner boob boobie chink clit cock
    coon cum cumshot dago dick dickhead douche douchebag dyke fag gook handjob hentai horny incest
    jizz kike milf negro orgasm orgie orgy paki penis piss pissed pissing pussie pussy raghead
    rape raped raping rapist racist retard retarded sex sexy skank spastic spic threesome tit
    tittie titty trannie tranny twat vagina wank wanker wetback wop xxx
"""
_OBSCENE = re.compile(rf"{_ANYWHERE}|\b({'|'.join(_WHOLE.split())})((?<!s)s)?\b", re.IGNORECASE)


def is_obscene(text: str) -> bool:
    return _OBSCENE.search(text.replace("_", " ")) is not None
