/* The FEN parser. It accepts the same input as rules/fen.py, and tests/export/vectors.json checks both. */

#include "internal.h"

enum { MAX_COUNTER_DIGITS = 4 };
static const char *const SIDES[] = {"Black", "White"};

/* Decode one UTF-8 character. A malformed sequence gives '?'. */
static int decode_character(const char **cursor) {
    int first_byte = (unsigned char)*(*cursor)++;
    if (first_byte < 0x80) return first_byte;
    int tail_length = first_byte >= 0xf0 ? 3 : first_byte >= 0xe0 ? 2 : 1;
    int code_point = first_byte & 0x3f >> tail_length;
    for (; tail_length && (**cursor & 0xc0) == 0x80; tail_length--) code_point = code_point << 6 | (*(*cursor)++ & 0x3f);
    return tail_length || first_byte < 0xc2 || code_point < 0x80 ? '?' : code_point;
}

/* Map a code point to the upper-case ASCII character that it stands for, or to '?'. */
static char fold_character(int code_point) {
    if (code_point >= 0xff01 && code_point <= 0xff5e) code_point -= 0xfee0; /* full-width forms */
    if (code_point >= 'a' && code_point <= 'z') code_point -= 'a' - 'A';
    if (code_point >= 0x430 && code_point <= 0x44f) code_point -= 0x20; /* lower-case Cyrillic */
    switch (code_point) {
    case '\t' ... '\r': case 0x1c ... 0x1f: case 0x85: case 0xa0: case 0x1680: case 0x2000 ... 0x200a:
    case 0x2028: case 0x2029: case 0x202f: case 0x205f: case 0x3000: return ' ';
    case 0x2010 ... 0x2015: case 0x2212: return '-';
    /* Quotation marks and zero-width characters, which are allowed only around a FEN. */
    case '\'': case 0x2018: case 0x2019: case 0x201c: case 0x201d: case 0x200b: case 0xfeff: return '"';
    case 0x410: return 'A';
    case 0x412: return 'B';
    case 0x415: return 'E';
    case 0x41a: return 'K';
    case 0x41d: return 'H';
    case 0x421: return 'C';
    default: return code_point >= ' ' && code_point <= '~' ? code_point : '?';
    }
}

/* Fold `fen` into `buffer`, without repeated spaces or those after a K or beside a dash. False if it is too long. */
static bool normalize_fen(const char *fen, char buffer[MAX_FEN_LENGTH + 1]) {
    int length = 0;
    for (int character_count = 1; *fen; character_count++) {
        if (character_count > MAX_FEN_LENGTH) return false;
        char character = fold_character(decode_character(&fen));
        char previous = length ? buffer[length - 1] : ' ';
        if (character == ' ' && (previous == ' ' || previous == '-' || previous == 'K')) continue;
        if (character == '-' && length && previous == ' ') length--;
        buffer[length++] = character;
    }
    buffer[length] = 0;
    return true;
}

static bool is_one_of(char character, const char *characters) {
    while (*characters && *characters != character) characters++;
    return *characters;
}

static char *find_end(char *text) {
    while (*text) text++;
    return text;
}

/* Remove `letters` from both ends of `text`, in place. */
static char *strip_text(char *text, const char *characters) {
    while (is_one_of(*text, characters)) text++;
    for (char *end = find_end(text); end > text && is_one_of(end[-1], characters);) *--end = 0;
    return text;
}

static bool skip_prefix(const char **cursor, const char *prefix) {
    const char *next = *cursor;
    while (*prefix)
        if (*next++ != *prefix++) return false;
    *cursor = next;
    return true;
}

/* Remove the quotation marks and the label from a text such as [FEN "B:W18:B1."]. */
static char *unwrap_fen(char *text) {
    static const char DELIMITERS[] = " .;\"";
    text = strip_text(text, DELIMITERS);
    const char *cursor = text;
    skip_prefix(&cursor, "["), skip_prefix(&cursor, " ");
    if (!skip_prefix(&cursor, "FEN")) return text;
    skip_prefix(&cursor, " ");
    text += cursor - text + is_one_of(*cursor, ":=");
    char *end = find_end(text);
    if (end > text && end[-1] == ']') end[-1] = 0;
    return strip_text(text, DELIMITERS);
}

/* Split off the text up to the next colon. `*rest` becomes NULL after the last field. */
static const char *split_field(char **rest) {
    char *field = *rest, *end = field;
    while (*end && *end != ':') end++;
    *rest = *end ? end + 1 : NULL;
    *end = 0;
    return strip_text(field, " ");
}

static int parse_side(char character) { return character == 'W' ? 1 : character == 'B' || character == 'R' ? 0 : -1; }

static bool reject_text(TextWriter *error, const char *text) {
    put_text(error, "cannot read '"), put_excerpt(error, text, NULL), put_text(error, "'");
    return false;
}

static bool read_pieces(const char *cursor, int side, Position *position, TextWriter *error) {
    for (int piece_count = 0;;) {
        while (is_one_of(*cursor, " ,")) cursor++;
        if (!*cursor) return true;
        const char *item = cursor;
        bool is_king = skip_prefix(&cursor, "K");
        bool is_numeric = is_digit(*cursor);
        int first = read_square(&cursor, error);
        int last = first;
        if (first && is_numeric && skip_prefix(&cursor, "-")) {
            skip_prefix(&cursor, "K");
            if (!is_digit(*cursor)) return reject_text(error, item);
            last = read_square(&cursor, error);
        }
        if (!last) return false;
        if (*cursor && !is_one_of(*cursor, " ,")) return reject_text(error, item);
        if (last < first) return put_error(error, "the range from ", SQUARE[first].name, " runs backwards");
        for (int square = first; square <= last; square++) {
            if (position->squares[square]) return put_error(error, "square ", SQUARE[square].name, " is used twice");
            if (!is_king && SQUARE[square].crowns[side])
                return put_error(error, "the man on ", SQUARE[square].name, " is on its crowning row; write K for a king");
            if (is_king && CROWNING_WINS && side == position->side)
                return put_error(error, SIDES[side], " has a king, which ends the game, and so cannot be to move", "");
            if (++piece_count > MAX_PIECES) return put_error(error, SIDES[side], " has too many pieces", "");
            position->squares[square] = (side ? WHITE_PIECE : BLACK_PIECE) | (is_king ? KING : 0);
        }
    }
}

static bool contains_piece(const Position *position, int piece) {
    for (int square = 1; square <= SQUARES; square++)
        if (position->squares[square] == piece) return true;
    return false;
}

/* Parse the king runs, such as +0+342. Black's comes first; each is a length followed by the king's two-digit square. */
static bool read_runs(const char *field, Position *position, TextWriter *error) {
    char buffer[MAX_FEN_LENGTH + 1], *end = buffer;
    for (const char *cursor = field; *cursor; cursor++)
        if (*cursor != ' ') *end++ = *cursor;
    *end = 0;
    const char *cursor = buffer;
    for (int side = 0; side < 2; side++) {
        if (skip_prefix(&cursor, "+0")) continue;
        const char *start = cursor;
        int run = skip_prefix(&cursor, "+") ? read_number(&cursor) : 0;
        int length = run / 100;
        int square = run % 100;
        int man = side ? WHITE_PIECE : BLACK_PIECE;
        if (cursor - start != sizeof "+342" - 1 || length < 1 || length > MAX_RUN_LENGTH || square < 1 || square > SQUARES)
            return put_error(error, "write the counts of the kings' moves as in +0+342", "", "");
        /* lidraughts still writes the count of a captured king, and that of a side with no men left. */
        if (!position->squares[square] || !contains_piece(position, man)) continue;
        if (position->squares[square] != (man | KING))
            return put_error(error, SIDES[side], " has no king whose moves could be counted on ", SQUARE[square].name);
        position->squares[square] |= length << RUN_SHIFT;
    }
    return !*cursor || reject_text(error, field);
}

/* Read a field such as H30 or F60. False if it is another kind of field. */
static bool read_counter(const char *field, Position *position) {
    const char *digits = field + 1, *cursor = digits;
    int value = read_number(&cursor);
    if (!is_one_of(*field, "HF") || *cursor || cursor == digits || cursor - digits > MAX_COUNTER_DIGITS) return false;
    if (*field == 'H') position->quiet_plies = value < MAX_QUIET_PLIES ? value : MAX_QUIET_PLIES;
    else position->move_number = value;
    return true;
}

bool read_fen(const char *fen, Position *position, TextWriter *error) {
    char buffer[MAX_FEN_LENGTH + 1];
    if (!normalize_fen(fen, buffer))
        return put_text(error, "it has over "), put_number(error, MAX_FEN_LENGTH), put_text(error, " characters"), false;
    char *rest = unwrap_fen(buffer);
    const char *turn = split_field(&rest);
    const char *runs = NULL;
    *position = (Position){.side = parse_side(*turn)};
    if (position->side < 0 || turn[1]) return put_error(error, "the side to move must be B or W", "", "");
    bool is_listed[2] = {};
    bool has_pieces = false;
    while (rest) {
        const char *field = split_field(&rest);
        if (!*field || read_counter(field, position)) continue;
        if (runs) return reject_text(error, runs); /* only counters may follow the runs */
        if (MAX_RUN_LENGTH && *field == '+') {
            runs = field;
            continue;
        }
        int side = parse_side(*field);
        if (side < 0) return reject_text(error, field);
        if (is_listed[side]) return put_error(error, SIDES[side], "'s pieces are listed twice", "");
        if (!(is_listed[side] = read_pieces(field + 1, side, position, error))) return false;
    }
    for (int side = 0; side < 2; side++)
        if (!is_listed[side]) return put_error(error, SIDES[side], "'s pieces are missing", "");
    for (int square = 1; square <= SQUARES; square++) has_pieces |= position->squares[square] != 0;
    if (!has_pieces) return put_error(error, "the board is empty", "", "");
    return !runs || read_runs(runs, position, error);
}
