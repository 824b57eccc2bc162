/* Version 2 of CheckerBoard's engine API, as described in its cb_api_reference.htm.

   CheckerBoard searches in one thread while another queries moves and sets options. So search_engine only
   searches, rules_engine only generates moves, and options take effect at the start of the next search. */

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "internal.h"

enum { CB_WHITE = 1, CB_BLACK = 2, CB_MAN = 4, CB_KING = 8 };
enum { CB_DRAW, CB_WIN, CB_LOSS, CB_UNKNOWN };
enum { CB_RESET = 1, CB_CLOCK_SHIFT = 2, CB_TEXT_BYTES = 1024, CB_PATH_LENGTH = 12 };
enum { CB_MAX_MOVES = 64 }; /* since version 1.79; earlier versions overrun a list of 28 */

typedef int Board[8][8];
typedef struct {
    int x, y;
} Coordinates;
typedef struct {
    int jumps, new_piece, old_piece;
    Coordinates from, to, path[CB_PATH_LENGTH], captured[CB_PATH_LENGTH];
    int captured_pieces[CB_PATH_LENGTH];
} Move;

static struct {
    const char *name;
    atomic_int value;
    int minimum, maximum;
} options[] = {
    {"hashsize", 32, 1, 65536},
    {"book", 2, 0, 3},
    {"enable_wld", 1, 0, 1},
    {"allscores", 0, 0, 1},
};
enum { HASH_SIZE, BOOK, ENDGAMES, ALL_SCORES, OPTION_COUNT };

static crownhead *search_engine, *rules_engine;
static int current_hash_mb;
static char history[1 << 14];                     /* a FEN followed by moves */
static atomic_flag rules_lock = ATOMIC_FLAG_INIT; /* guards rules_engine and history */
static atomic_flag search_lock = ATOMIC_FLAG_INIT;

static void lock_rules(void) {
    while (atomic_flag_test_and_set(&rules_lock)) {}
}
static void unlock_rules(void) { atomic_flag_clear(&rules_lock); }

static Coordinates get_coordinates(int square) { return (Coordinates){7 - SQUARE[square].column, SQUARE[square].row}; }

static int get_piece(crownhead *engine, int square) {
    int piece = crownhead_piece(engine, square);
    return !piece ? 0 : (piece & WHITE_PIECE ? CB_WHITE : CB_BLACK) | (piece & KING ? CB_KING : CB_MAN);
}

static bool set_board(crownhead *engine, Board board, int color) {
    Position position = {.side = color == CB_WHITE};
    char fen[CB_TEXT_BYTES];
    TextWriter text = WRAP_BUFFER(fen);
    for (int square = 1; square <= SQUARES; square++) {
        int piece = board[get_coordinates(square).x][get_coordinates(square).y];
        if (piece)
            position.squares[square] = (piece & CB_WHITE ? WHITE_PIECE : BLACK_PIECE) | (piece & CB_KING ? KING : 0);
    }
    put_fen(&text, &position);
    return crownhead_set_position(engine, fen, NULL);
}

/* Set the position from `history`, for repetition detection. Use `board` alone if that history does not lead to it. */
static bool set_game(crownhead *engine, Board board, int color) {
    static char game[sizeof history];
    lock_rules();
    strcpy(game, history);
    unlock_rules();
    char *moves = game + strcspn(game, " ");
    if (*moves) *moves++ = 0;
    bool matches_board = crownhead_set_position(engine, game, moves) && crownhead_turn(engine) == (color == CB_WHITE);
    for (int square = 1; square <= SQUARES; square++)
        matches_board &= get_piece(engine, square) == board[get_coordinates(square).x][get_coordinates(square).y];
    return matches_board || set_board(engine, board, color);
}

static int count_squares(const unsigned char *squares) { return strlen((const char *)squares); }

/* Convert a legal move to CheckerBoard's structure. This discards the move history of `engine`. */
static Move convert_move(crownhead *engine, const crownhead_move *legal_move) {
    int jumps = count_squares(legal_move->captured);
    int destination = legal_move->squares[count_squares(legal_move->squares) - 1];
    Move move = {.jumps = jumps < CB_PATH_LENGTH ? jumps : CB_PATH_LENGTH - 1,
                 .from = get_coordinates(legal_move->squares[0]),
                 .to = get_coordinates(destination)};
    move.new_piece = move.old_piece = get_piece(engine, legal_move->squares[0]);
    for (int hop = 0; hop < move.jumps; hop++) {
        move.path[hop + 1] = get_coordinates(legal_move->squares[hop + 1]);
        move.captured[hop] = get_coordinates(legal_move->captured[hop]);
        move.captured_pieces[hop] = get_piece(engine, legal_move->captured[hop]);
    }
    if (!jumps) move.path[1] = move.to;
    /* Play the move to find out whether it crowns the piece. */
    char fen[CB_TEXT_BYTES], text[CB_TEXT_BYTES];
    strcpy(fen, crownhead_fen(engine));
    strcpy(text, legal_move->text);
    crownhead_set_position(engine, fen, text);
    move.new_piece = get_piece(engine, destination);
    crownhead_set_position(engine, fen, NULL);
    return move;
}

static void put_score(TextWriter *text, const crownhead_line *line) {
    if (line->is_draw) return put_text(text, "draw");
    if (!line->result) return put_text(text, line->value < 0 ? "" : "+"), put_number(text, line->value);
    put_text(text, line->result > 0 ? "win" : "loss");
    if (line->plies) put_text(text, " in "), put_number(text, line->plies);
}

static void write_search_status(char *status, bool all_scores) {
    char buffer[CB_TEXT_BYTES];
    TextWriter text = WRAP_BUFFER(buffer);
    const crownhead_line *line = crownhead_best_line(search_engine, 0);
    if (!line || !status) return;
    put_text(&text, line->depth ? "value " : "book, value "), put_score(&text, line);
    put_text(&text, "  depth "), put_number(&text, line->depth);
    put_text(&text, "  "), put_number(&text, line->nodes / 1000 / (line->seconds + 1e-6)), put_text(&text, " kN/s  ");
    if (!all_scores) put_text(&text, "pv "), put_text(&text, line->pv);
    for (int index = 0; all_scores && (line = crownhead_best_line(search_engine, index)); index++)
        put_text(&text, line->move), put_text(&text, " ("), put_score(&text, line), put_text(&text, ")  ");
    strcpy(status, buffer);
}

static crownhead_limit create_limit(double seconds, int info, int more_info) {
    static const double SECONDS_PER_UNIT[] = {0, 0.001, 0.01, 0.1};
    static const double MIN_SECONDS = 0.001;
    static unsigned search_count;
    double unit = SECONDS_PER_UNIT[info >> CB_CLOCK_SHIFT & 3];
    crownhead_limit limit = {
        .book = options[BOOK].value,
        .endgames = options[ENDGAMES].value,
        .seed = time(NULL) + search_count++,
        .lines = options[ALL_SCORES].value ? MAX_ROUTES : 1,
    };
    /* The search never exceeds its time limit, so CheckerBoard's exact-time flag can be ignored. */
    if (unit) {
        limit.clock = ((unsigned)more_info >> 16) * unit + MIN_SECONDS;
        limit.increment = (more_info & 0xffff) * unit;
    } else {
        limit.seconds = seconds > MIN_SECONDS ? seconds : MIN_SECONDS;
    }
    return limit;
}

static int finish_with_status(char *status, const char *message, int result) {
    if (status) snprintf(status, CB_TEXT_BYTES, "%s", message);
    return result;
}

static int play_best_move(Board board, int color, crownhead_limit limit, char *status, bool is_new_game, Move *move) {
    if (search_engine && current_hash_mb != options[HASH_SIZE].value) {
        crownhead_free(search_engine);
        search_engine = NULL;
    }
    if (!search_engine && !(search_engine = crownhead_new(current_hash_mb = options[HASH_SIZE].value)))
        return finish_with_status(status, crownhead_error(NULL), CB_UNKNOWN);
    if (is_new_game) crownhead_new_game(search_engine);
    if (!set_game(search_engine, board, color) || !crownhead_begin(search_engine, &limit))
        return finish_with_status(status, crownhead_error(search_engine), CB_UNKNOWN);
    while (crownhead_deepen(search_engine)) write_search_status(status, limit.lines > 1);
    write_search_status(status, limit.lines > 1);
    const crownhead_line *best = crownhead_best_line(search_engine, 0);
    if (!best) return finish_with_status(status, "there is no legal move", CB_LOSS);

    char best_move[CB_TEXT_BYTES], fen[CB_TEXT_BYTES];
    int result = best->result > 0 ? CB_WIN : best->result < 0 ? CB_LOSS : CB_UNKNOWN;
    strcpy(best_move, best->move);
    strcpy(fen, crownhead_fen(search_engine));
    const crownhead_move *legal_move;
    for (int index = 0; move && (legal_move = crownhead_legal_move(search_engine, index)); index++)
        if (!strcmp(legal_move->text, best_move)) *move = convert_move(search_engine, legal_move);
    crownhead_set_position(search_engine, fen, best_move);
    for (int square = 1; square <= SQUARES; square++)
        board[get_coordinates(square).x][get_coordinates(square).y] = get_piece(search_engine, square);
    return result;
}

CROWNHEAD_API int getmove(Board board, int color, double seconds, char *status, int *play_now, int info, int more_info,
                          Move *move) {
    if (!board) return finish_with_status(status, "there is no board", CB_UNKNOWN);
    if (atomic_flag_test_and_set(&search_lock))
        return finish_with_status(status, "a search is running already", CB_UNKNOWN);
    crownhead_limit limit = create_limit(seconds, info, more_info);
    limit.stop_flag = play_now;
    int result = play_best_move(board, color, limit, status, info & CB_RESET, move);
    atomic_flag_clear(&search_lock);
    return result;
}

static bool ensure_rules_engine(void) { return rules_engine || (rules_engine = crownhead_new(1)); }

CROWNHEAD_API int islegal(Board board, int color, int from, int to, Move *move) {
    const crownhead_move *legal_move = NULL;
    lock_rules();
    if (board && ensure_rules_engine() && set_board(rules_engine, board, color))
        for (int index = 0; (legal_move = crownhead_legal_move(rules_engine, index)); index++)
            if (legal_move->squares[0] == from && legal_move->squares[count_squares(legal_move->squares) - 1] == to)
                break;
    if (legal_move && move) *move = convert_move(rules_engine, legal_move);
    unlock_rules();
    return legal_move != NULL;
}

/* Answer "get movelist". CheckerBoard first sends an invalid position, and expects an empty list. It assumes that
   a list is complete, so this fails if the list exceeds its limits on moves, jumps per move or reply length. */
static bool put_move_list(TextWriter *text, const char *fen) {
    int count = 0;
    if (ensure_rules_engine() && crownhead_set_position(rules_engine, fen, NULL))
        while (crownhead_legal_move(rules_engine, count)) count++;
    if (count > CB_MAX_MOVES) return false;
    put_text(text, "movelist "), put_number(text, count), put_text(text, count ? "," : "");
    for (int index = 0; index < count; index++) {
        const crownhead_move legal_move = *crownhead_legal_move(rules_engine, index);
        if (count_squares(legal_move.captured) >= CB_PATH_LENGTH) return false;
        const Move move = convert_move(rules_engine, &legal_move);
        const int move_fields[] = {move.old_piece, move.new_piece, legal_move.squares[0],
                                   legal_move.squares[count_squares(legal_move.squares) - 1]};
        put_number(text, move.jumps);
        for (int field = 0; field < 4; field++) put_text(text, ","), put_number(text, move_fields[field]);
        for (int hop = 0; hop < move.jumps; hop++) {
            const int jump_fields[] = {legal_move.squares[hop + 1], legal_move.captured[hop],
                                       move.captured_pieces[hop]};
            for (int field = 0; field < 3; field++) put_text(text, ","), put_number(text, jump_fields[field]);
        }
        put_text(text, ";");
    }
    return text->cursor < text->end;
}

/* Return the rest of `command` after `prefix`, or NULL if `command` is NULL or does not start with it. */
static const char *strip_prefix(const char *command, const char *prefix) {
    return command && !strncmp(command, prefix, strlen(prefix)) ? command + strlen(prefix) : NULL;
}

static bool handle_option_command(const char *command, TextWriter *reply) {
    for (int index = 0; index < OPTION_COUNT; index++) {
        const char *get_suffix = strip_prefix(strip_prefix(command, "get "), options[index].name);
        const char *new_value = strip_prefix(strip_prefix(strip_prefix(command, "set "), options[index].name), " ");
        if (new_value) {
            long value = strtol(new_value, NULL, 10);
            if (value < options[index].minimum || value > options[index].maximum)
                return put_text(reply, "out of range"), false;
            options[index].value = value;
        }
        if (new_value || (get_suffix && !*get_suffix)) return put_number(reply, options[index].value), true;
    }
    return put_text(reply, "?"), false;
}

CROWNHEAD_API int enginecommand(const char *command, char *reply) {
    if (!command || !reply) return 0;
    TextWriter text = {reply, reply, reply + CB_TEXT_BYTES - 1};
    const char *argument;
    bool is_handled = true;
    *reply = 0;
    lock_rules();
    if (!strcmp(command, "name")) put_text(&text, "Crownhead " VERSION);
    else if (!strcmp(command, "about"))
        put_text(&text,
                 "Crownhead " VERSION "\nAn engine for " TITLE "\nthat learned from its own games.\nMIT licence.");
    else if (!strcmp(command, "get protocolversion")) put_text(&text, "2");
    else if (!strcmp(command, "get gametype")) put_number(&text, GAME_TYPE);
    /* CheckerBoard enables the dialog for enable_wld only if "get dbpath" succeeds. */
    else if (!strcmp(command, "get dbpath")) put_text(&text, "(built in)");
    else if (strip_prefix(command, "set dbpath") || strip_prefix(command, "set check_wld_dir")) {
        put_text(&text, "Crownhead's endgame databases are built in, so it reads no directory.");
        is_handled = false;
    } else if ((argument = strip_prefix(command, "get movelist "))) is_handled = put_move_list(&text, argument);
    else if ((argument = strip_prefix(command, "set gamehist ")))
        snprintf(history, sizeof history, "%s", argument), put_text(&text, "ok");
    else is_handled = handle_option_command(command, &text);
    unlock_rules();
    return is_handled;
}
