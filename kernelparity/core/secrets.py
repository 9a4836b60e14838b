"""Which values of the environment may be secrets, and hiding them in text."""

import os
import re
from collections.abc import Iterator
from os.path import lexists
from pathlib import Path

_SHORTEST_TOKEN = 16  # in a variable of any name
_SHORTEST_PASSWORD = 6  # in a variable whose name says that it is secret
_SECRET_NAME = re.compile(
    r"(TOKEN|SECRETS?|PASS(WORD|WD|PHRASE)?|PWD?|KEY|CREDENTIALS?|AUTH|COOKIE|(^|_)PAT)(_|\d|$)",
    re.IGNORECASE,
)
# A port may well give these as its versions. pytest's variable quotes the name of our own item.
_PUBLIC_NAME = re.compile(r"(^|_)(SHA|COMMIT|REVISION|VERSION)$|^PYTEST_CURRENT_TEST$", re.I)
_SWITCHES = {"default", "disable", "disabled", "enable", "enabled", "optional", "required"}
# The name of an op or of a module, such as a CI matrix holds.
_PROGRAM_NAME = re.compile(r"([A-Z][a-z]{1,15})+(V\d)?|[a-z_]+(\.[a-z_]+)+")
# Quoting a value changes or escapes the characters between its words, but not the words.
_WORD = re.compile(r"""[^\s"',\\]+""")
_URL_PASSWORD = re.compile(r"://(?:[^:/@\s]*:)?([^/@\s]+)@")
_ASSIGNED = re.compile(r"[=:]([\w+/-]+=*)(?=$|[&;\s])")


class Secrets:
    """Those of this process's environment, as it is now."""

    def __init__(self) -> None:
        self.names_by_value = {
            secret: name
            for name, value in sorted(os.environ.items(), reverse=True)
            for secret in _secrets_in(name, value)
        }
        longest_first = sorted(self.names_by_value, key=len, reverse=True)
        # A mask is matched too, and left alone, so that masking twice changes nothing.
        masks = [f"${{{name}}}" for name in set(self.names_by_value.values())]
        self._pattern = re.compile("|".join(map(re.escape, masks + longest_first)) or "(?!)")

    def mask(self, text: str) -> str:
        """Each secret becomes the name of its variable, as in `${API_TOKEN}`."""
        return self._pattern.sub(self._replacement, text)

    def _replacement(self, match: re.Match[str]) -> str:
        name = self.names_by_value.get(match[0])
        return f"${{{name}}}" if name else match[0]


def _secrets_in(name: str, value: str) -> Iterator[str]:
    if _SECRET_NAME.search(name):
        if len(value) >= _SHORTEST_PASSWORD and not (value.lower() in _SWITCHES or _is_path(value)):
            yield from (value, repr(value)[1:-1])
    elif _PUBLIC_NAME.search(name):
        return
    yield from (word for word in _URL_PASSWORD.findall(value) if len(word) >= _SHORTEST_PASSWORD)
    for word in (*_WORD.findall(value.removeprefix("exec:")), *_ASSIGNED.findall(value)):
        if len(word) >= _SHORTEST_TOKEN and not (_PROGRAM_NAME.fullmatch(word) or _is_path(word)):
            yield word


def _is_path(value: str) -> bool:
    """Whether it is a path, a list of paths, or a part of the working directory's path."""
    first = value.strip(os.pathsep).partition(os.pathsep)[0]
    if first.startswith("/"):
        return lexists(Path(*Path(first).parts[:2]))
    return lexists(first.partition("/")[0]) or f"/{value}/" in f"{Path.cwd()}/"
