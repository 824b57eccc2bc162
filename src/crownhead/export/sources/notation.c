/* Formatting of positions and moves, and parsing of moves. fen.c parses positions. */

#include "internal.h"

enum { MAX_EXCERPT_LENGTH = 60, MAX_NUMBER = 9999 };
const Square SQUARE[SQUARES + 1] = {SQUARE_ROWS};

static void put_character(TextWriter *text, char character) {
    if (text->cursor < text->end) *text->cursor++ = character;
    *text->cursor = 0;
}

void put_text(TextWriter *text, const char *part) {
    while (*part) put_character(text, *part++);
}

void put_number(TextWriter *text, int64_t number) {
    if (number < 0) {
        put_text(text, "-");
        number = -number;
    }
    if (number >= 10) put_number(text, number / 10);
    put_character(text, '0' + number % 10);
}

/* Append untrusted text, truncated and restricted to printable ASCII. `end` may be NULL. */
void put_excerpt(TextWriter *text, const char *start, const char *end) {
    const char *cursor = start;
    for (; cursor != end && *cursor && cursor - start < MAX_EXCERPT_LENGTH; cursor++)
        put_character(text, *cursor >= ' ' && *cursor <= '~' ? *cursor : '?');
    if (cursor != end && *cursor) put_text(text, "...");
}

void put_route(TextWriter *text, const crownhead_move *move) {
    for (int index = 0; move->squares[index]; index++) {
        put_text(text, !index ? "" : move->captured[0] ? JUMP_SEPARATOR : "-");
        put_text(text, SQUARE[move->squares[index]].name);
    }
}

/* Return the square of the king of `colour` whose consecutive moves are being counted (Frisian draughts), or 0. */
static int find_run_king(const Position *position, int colour) {
    for (int square = 1; square <= SQUARES; square++)
        if (position->squares[square] & colour && position->squares[square] >> RUN_SHIFT) return square;
    return 0;
}

static void put_run(TextWriter *text, const Position *position, int colour) {
    int square = find_run_king(position, colour);
    put_text(text, "+"), put_number(text, square ? 100 * (position->squares[square] >> RUN_SHIFT) + square : 0);
}

void put_fen(TextWriter *text, const Position *position) {
    put_text(text, position->side ? "W" : "B");
    for (int colour = WHITE_PIECE; colour >= BLACK_PIECE; colour--) {
        const char *separator = "";
        put_text(text, colour == WHITE_PIECE ? ":W" : ":B");
        for (int square = 1; square <= SQUARES; square++) {
            if (!(position->squares[square] & colour)) continue;
            put_text(text, separator), put_text(text, position->squares[square] & KING ? "K" : "");
            put_text(text, SQUARE[square].name);
            separator = ",";
        }
    }
    if (position->quiet_plies) put_text(text, ":H"), put_number(text, position->quiet_plies);
    if (position->quiet_plies && position->move_number) put_text(text, ":F"), put_number(text, position->move_number);
    if (find_run_king(position, BLACK_PIECE) || find_run_king(position, WHITE_PIECE))
        put_text(text, ":"), put_run(text, position, BLACK_PIECE), put_run(text, position, WHITE_PIECE);
}

bool is_space(char character) { return character == ' ' || (character >= '\t' && character <= '\r'); }
bool is_digit(char character) { return character >= '0' && character <= '9'; }
static char to_lower(char character) {
    return character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character;
}

bool put_error(TextWriter *error, const char *first, const char *second, const char *third) {
    put_text(error, first), put_text(error, second), put_text(error, third);
    return false;
}

int read_number(const char **cursor) {
    int number = 0;
    for (; is_digit(**cursor); ++*cursor) number = number > MAX_NUMBER ? number : 10 * number + **cursor - '0';
    return number;
}

/* Parse a square and advance `*cursor`. Return 0 if the text is not a square. */
int read_square(const char **cursor, TextWriter *error) {
    const char *start = *cursor;
    if (is_digit(**cursor)) {
        int square = read_number(cursor);
        if (square >= 1 && square <= SQUARES) return square;
        put_text(error, "square "), put_excerpt(error, start, *cursor), put_text(error, " is outside 1-");
        return put_number(error, SQUARES), 0;
    }
    for (int square = 1; IS_ALGEBRAIC && square <= SQUARES; square++)
        if (to_lower(start[0]) == SQUARE[square].name[0] && start[1] == SQUARE[square].name[1])
            return *cursor += 2, square;
    put_text(error, "expected a square at '"), put_excerpt(error, start, NULL), put_text(error, "'");
    return 0;
}

/* Parse a move into `squares`, which is terminated by 0. */
bool read_route(const char *cursor, const char *end, unsigned char *squares, TextWriter *error) {
    for (int count = 0; count < ROUTE_LENGTH - 1; cursor++) {
        if (!(squares[count++] = read_square(&cursor, error))) return false;
        squares[count] = 0;
        if (cursor == end && count > 1) return true;
        if (cursor == end || (*cursor != '-' && *cursor != ':' && to_lower(*cursor) != 'x')) break;
    }
    return put_error(error, "a move is squares with - or x between them", "", "");
}
