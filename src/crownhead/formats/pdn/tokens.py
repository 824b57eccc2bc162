"""The lexical grammar: PDN 3.0's reading grammar plus common deviations. Every pattern takes linear time."""

import re

MAX_GAME_LENGTH = 1_000_000  # characters
MAX_NESTING = 100

# The kind, the text and the start offset. The kind is a group name of `TOKEN`, or "prose" for running text.
Token = tuple[str, str, int]

_DASH = r"\-\u2010-\u2015\u2212"
_QUOTE = '"\u201c\u201d\u201e'
_SPACES = r"[^\S\n]{0,3}+"

# Numeric moves.
_SQUARE = "[0-9]{1,3}+"
_FIRST_HOP = rf"(?:{_SPACES}[{_DASH}xX\u00d7]\s{{0,3}}+|:){_SQUARE}"
_NEXT_HOP = rf"(?:{_SPACES}[xX\u00d7]\s{{0,3}}+|[{_DASH}:]){_SQUARE}"
_MOVE = rf"{_SQUARE}{_FIRST_HOP}(?:{_NEXT_HOP}){{0,20}}+(?![{_DASH}/]?[0-9])"
_COMMON_MOVE = r"(?:[1-4][0-9]|[3-9])[-x][0-9][0-9]?+(?=\s[0-9{(\n])"  # a fast path that matches most moves

# Algebraic moves. Any letter matches as a file, so that a move in another alphabet is parsed or reported
# instead of being treated as a word.
_LETTER = r"[^\W\d_]"
_FILE = r"[a-lA-L\u0370-\u052f]"
_SEPARATOR = rf"(?:{_SPACES}[{_DASH}]\s{{0,3}}+|{_SPACES}[xX:\u00d7\u0445\u0425]{_SPACES})"
_NEXT_SQUARE = rf"(?:{_SEPARATOR}{_LETTER}|{_FILE})[0-9]"
_SHORT_FILE = r"[a-hA-H\u0430-\u0435\u0410-\u0415]"
_SHORT_MOVE = rf"{_SHORT_FILE}{_SEPARATOR}?{_SHORT_FILE}[1-8]"  # cd4, or d : f6
_END_MARK = r"[xX\u00d7\u0445\u0425](?!\w)"  # follows a game's last move in Russian books
_ALGEBRAIC = rf"(?:{_LETTER}[0-9]{_NEXT_SQUARE}|{_SHORT_MOVE})(?:{_NEXT_SQUARE}){{0,19}}+(?=\b|{_END_MARK})"
_ANY_MOVE = rf"(?:{_MOVE}|{_ALGEBRAIC})"

# Results.
_HYPHEN = rf"{_SPACES}[{_DASH}]{_SPACES}"
_HALF = "(?:1/2|½)"
# A decimal score after its first digit, such as the `.01-0.99` of `1.01-0.99`.
_DECIMALS = rf"\.[0-9]{{1,2}}+{_HYPHEN}[012]\.[0-9]{{1,2}}+(?![0-9]|[{_DASH}x][0-9])"
_RESULT = (
    rf"1\ ?{_HALF}{_HYPHEN}{_HALF}|{_HALF}{_HYPHEN}1\ ?{_HALF}|-?[012]{_DECIMALS}"  # Delfts and Goes formats
    rf"|(?:1\+{_HYPHEN}1[{_DASH}]?+|1[{_DASH}]?{_HYPHEN}1\+)(?![0-9])"  # Plus draw format
    rf"|(?:[12]{_HYPHEN}0|0{_HYPHEN}[012]|1{_HYPHEN}1|1/2{_HYPHEN}1/2|½{_HYPHEN}½)(?![0-9]|[{_DASH}][0-9])"
    rf"|1/2(?={_SPACES}(?:[\n*]|\Z))|\*"
)

# Move numbers.
_DOTS = r"\.[.\u2026\s]{0,12}+"
_MOVE_ONE = r"1\.(?!\s?[.\u2026])"

# Tags. The alternatives are: the strict form, unescaped inner quotes, a missing closing quote or bracket,
# and a standard tag without quotes.
_STANDARD_NAME = "(?i:Event|Site|Date|Round|Result|FEN|GameType)"
_TAG = rf"""\[\s{{0,9}}+(?:
      [^\W\d][\w.\-\ ]*+\s{{0,99}}+(?:
          "(?:(?:[^"\\\n]|\\.)*+|[^"\[]{{0,999}}+)"\s{{0,9}}+\]
        | [{_QUOTE}'][^\[\n]{{0,999}}?[{_QUOTE}']{_SPACES}\]
        | [{_QUOTE}][^\[\]{_QUOTE}\n]*+[{_QUOTE}]?{_SPACES}(?:\]|(?=[\n\[])|\Z))
    | {_STANDARD_NAME}\s[^\[\]\n]*+\])"""
_PIECE = rf"K?[A-H]?[0-9]{{1,2}}+(?:[{_DASH}]K?[0-9]{{1,2}}+)?+"
_PIECE_LIST = rf"\ ?:\ ?[BWR](?:\ ?{_PIECE}(?:,\ ?{_PIECE}){{0,50}}+)?+"
_FEN = rf"(?i:(?:FEN\ )?\"?[BWR?]{_PIECE_LIST}{_PIECE_LIST}(?::[HF][0-9]++){{0,2}}+\.?\"?)(?!\S)"
# A label is a tag without brackets: a FEN at the start of a line, or a line such as `Black: Tinsley`.
# The value of a side's label must start with letters, because a digit starts a move or a list of squares.
_LABEL = rf"""(?:(?:(?<![^\n])|(?<=[\ \t])(?<!\S[\ \t])){_FEN}
    | (?<![^\n])(?:{_STANDARD_NAME}{_SPACES}:|(?i:Black|Red|White){_SPACES}:(?=\ *+[^\W\d]{{2}}))
      [^\n\[{{]*+)"""

# `brace` is a `{` that starts no simple comment, `remark` is text in square brackets that is not a tag,
# `open` and `close` are parentheses, and `text` is everything else.
TOKEN = re.compile(
    rf"""(?:(?<=[^\s\]}}]);)?[\s,]*+(?:
      (?:(?P<number>[0-9]{{1,6}}+)(?!{_DECIMALS}){_DOTS})?
          (?:(?P<move>{_COMMON_MOVE}|(?!{_RESULT}){_MOVE})|(?P<result>{_RESULT})|(?P<algebraic>{_ALGEBRAIC}))
    | (?P<tag>{_TAG}) | (?P<label>{_LABEL})
    | (?P<comment>\{{[^{{}}]*+\}}) | (?P<brace>\{{)
    | (?P<line_comment>(?<![^\s\]}}])[%;][^\n]*+)
    | (?P<remark>\[[^\W\d][^\[\]{{}}\n]{{0,999}}+\])
    | (?P<mark>[!?]++|\([!?]++\)) | (?P<nag>\$[0-9]{{1,9}}+)
    | (?P<open>\() | (?P<close>\))
    | (?P<setup>/\s{{0,9}}+FEN[^/\n]{{0,999}}+/)
    | (?P<skip>[0-9]{{1,6}}+{_DOTS}|[.\u2026]++|[\x00-\x1f]++|(?<={_LETTER}[1-8]){_END_MARK})
    | (?P<text>[0-9]++(?:[{_DASH}/:][0-9]++)*+|[^\s0-9\[{{}}()*$]++|.)
    | (?P<end>\Z))""",
    re.VERBOSE,
)
TAG = re.compile(_TAG, re.VERBOSE)
FEN = re.compile(_FEN)

# Fast paths. Each matches only text that `TOKEN` splits in the same way, which a property test checks.
_STRICT_TAG = r'\[([A-Za-z][A-Za-z0-9_]*+) "([^"\\\n]*+)"\]'
STRICT_TAG = re.compile(rf"[ \t]*+\n?{_STRICT_TAG}")
_PLAIN_SPACE = r"[ \n]{1,9}+"
_PLAIN_NUMBER = r"[0-9]{1,3}+\.[ \n]{0,9}+"
_PLAIN_NUMERIC_MOVE = r"(?!1- ?1(?![0-9]))[1-9][0-9]?+[-x] ?+[1-9][0-9]?+(?:x[1-9][0-9]?+){0,9}+"
_PLAIN_ALGEBRAIC_MOVE = r"[a-h][1-8](?:[-x:][a-h][1-8]){1,10}+"


def _compile_plain_movetext(move: str) -> re.Pattern[str]:
    """Return the pattern of numbered pairs of `move` and a result, followed by a tag or by the text's end."""
    ply = move + _PLAIN_SPACE
    return re.compile(
        rf"[ \n]*+(?P<moves>(?=1\.)(?:{_PLAIN_NUMBER}{ply}{ply})*+(?:{_PLAIN_NUMBER}{ply})?+)"
        rf"(?P<result>\*|[12]-0|0-[12]|1-1|1/2-1/2)(?=\n[ \n]*+{_STRICT_TAG}|[ \n]*+\Z)"
    )


PLAIN_NUMERIC_MOVETEXT = _compile_plain_movetext(_PLAIN_NUMERIC_MOVE)
PLAIN_ALGEBRAIC_MOVETEXT = _compile_plain_movetext(_PLAIN_ALGEBRAIC_MOVE)

# Only its context and wording distinguish an unquoted tag from a remark such as [White resigns].
UNQUOTED_TAG = re.compile(
    r"""\[(?:(?P<side>(?i:Black|Red|White|P[12]))|[A-Z]\w*+)(?:\ *+[:=]|\ )\ *+
    (?!(?i:resign(?:s|ed)|wins?|won|los[et]s?|draws?|to|moves?|plays?|is|has)\b)(?P<value>\S.*)\]""",
    re.VERBOSE,
)
# Synchronization points for error recovery, when the end of a game cannot be found.
NEXT_GAME = re.compile(rf"{_TAG}|(?<=\n\n)1\.\s?{_ANY_MOVE}", re.VERBOSE)
NEXT_HEADER = re.compile(rf"(?<!\])(?<!\]\s)(?<!\]\ \n){_TAG}|(?<=[^\]]\n\n)1\.\s?{_ANY_MOVE}", re.VERBOSE)
NESTED_COMMENT = re.compile(r"\{(?:[^{}]++|\{[^{}]*+\})*+\}")
# An apparent result that may be a move, such as 10-1 or 1-15, split by a stray character.
SPLIT_MOVE = re.compile(
    rf"(?<=\s[12]\.)0{_HYPHEN}[12]|1{_HYPHEN}1\D[0-9](?!{_SPACES}[x:{_DASH}]|[0-9./)])"
    rf"|[12][{_DASH}][01]\ [x{_DASH}]\ [0-9]|[12]\ -0\ [0-9]"
)
FIRST_MOVE = re.compile(rf"[\s,]*+{_MOVE_ONE}")
GAME_START = re.compile(rf"\s{{0,99}}+(?:\[|{_MOVE_ONE}|{_LABEL})", re.VERBOSE)
MORE_MOVES = re.compile(rf"(?:[^0-9\[\n]|\n(?!\n)){{0,200}}+(?!{_MOVE_ONE})(?:[0-9]++{_DOTS})?{_ANY_MOVE}")
# A line of text that contains no move sequence, either after an empty line or between tags.
PROSE = re.compile(
    rf"""(?<=\n\n)[^\W\d]
        (?:(?!(?:[0-9]{_DOTS}|{_ANY_MOVE}[ ,]+){_ANY_MOVE}|{_RESULT})[^\n\[{{}}()])*+(?![^\n])
    | (?P<among_tags>(?<=\n)[^\W\d](?:(?!{_ANY_MOVE}[ ,]+{_ANY_MOVE})[^\n\[{{}}])*+(?=\n\[))""",
    re.VERBOSE,
)
