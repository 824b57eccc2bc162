/* The platform-independent implementation of crownhead.h. */

#include "internal.h"

enum {
    CACHE_LINE = 64,
    MAX_HASH_MB = sizeof(void *) > 4 ? 65536 : 1024,
    TERMINATION_COUNT = 7,
    MAX_GAME_PLIES = 1 << 16
};
static const struct {
    int offset, table_count, piece_count;
} TABLEBASES[] = {TABLEBASE_ROWS};
static const crownhead_outcome OUTCOME[] = {OUTCOME_ROWS};
static const unsigned char HEADER[] = {DATA_HEADER};
static const char *volatile creation_error = "";

typedef struct {
    Position start;
    int length; /* in plies */
    crownhead_move last_move;
} Game;

struct crownhead {
    int64_t host;
    size_t tt_bytes;
    Game game;
    int move_count; /* -1 while the kernel's move list is stale */
    bool is_searching;
    double start_time;
    volatile int is_stopped;
    const volatile int *stop_flag;
    crownhead_move move;
    crownhead_line line;
    char error[400], move_text[100], last_move_text[100], text[2000];
};

/* The search's clock callback. Return -1 to stop the search. */
static int64_t get_elapsed_microseconds(int64_t context, int64_t, int64_t, int64_t, int64_t) {
    crownhead *engine = (crownhead *)(uintptr_t)context;
    if (engine->is_stopped || (engine->stop_flag && *engine->stop_flag)) return -1;
    return (get_seconds() - engine->start_time) * 1e6;
}

int64_t get_host(const crownhead *engine) { return engine->host; }

const char *crownhead_game(void) { return VARIANT; }
const char *crownhead_version(void) { return VERSION; }
const char *crownhead_error(const crownhead *engine) { return engine ? engine->error : creation_error; }
void crownhead_free(crownhead *engine) { free_memory(engine); }

crownhead *crownhead_new(int hash_mb) {
    const unsigned char *data = get_embedded_data();
    Callback *evaluate = select_evaluation();
    if (hash_mb < 1 || hash_mb > MAX_HASH_MB)
        return creation_error = "the hash table's size in MB is out of range", NULL;
    if (!evaluate) return creation_error = "this processor is too old: it lacks SSE 4.2", NULL;
    for (size_t index = 0; index < sizeof HEADER; index++)
        if (data[index] != HEADER[index])
            return creation_error = "the network file is from another export than the engine", NULL;
    size_t tt_bytes = (size_t)hash_mb << 20;
    crownhead *engine = allocate_zeroed(sizeof *engine + CACHE_LINE + HOST_BYTES + tt_bytes);
    if (!engine) return creation_error = "there is not enough memory for the engine and its hash table", NULL;
    engine->host = (ADDRESS(engine + 1) + CACHE_LINE - 1) & -CACHE_LINE;
    engine->tt_bytes = tt_bytes;
    __builtin_memcpy((void *)(uintptr_t)engine->host, data + sizeof HEADER, NETWORK_BYTES);
    kernel_init_host(engine->host, tt_bytes, ADDRESS(evaluate), ADDRESS(kernel_probe_tablebase),
                     ADDRESS(get_elapsed_microseconds), ADDRESS(engine));
    for (int file = 0; file < TABLEBASE_COUNT; file++)
        kernel_mount_tablebase(engine->host, ADDRESS(data + TABLEBASES[file].offset), TABLEBASES[file].table_count,
                               TABLEBASES[file].piece_count);
    crownhead_set_position(engine, NULL, NULL);
    return engine;
}

void crownhead_new_game(crownhead *engine) {
    if (!engine) return;
    __builtin_memset((char *)(uintptr_t)engine->host + HOST_BYTES, 0, engine->tt_bytes);
    kernel_clear_history(engine->host);
}

static int64_t get_move(crownhead *engine, int index, crownhead_move *move) {
    return kernel_get_move(engine->host, index, ADDRESS(move->squares));
}

enum { NO_MATCH, PARTIAL_MATCH, EXACT_MATCH };

/* Compare `squares` with `route`. A partial match omits some intermediate landing squares. */
static int match_route(const unsigned char *squares, const unsigned char *route) {
    int match = EXACT_MATCH;
    if (*squares++ != *route++) return NO_MATCH;
    for (; route[1]; route++) {
        if (squares[1] && *squares == *route) squares++;
        else match = PARTIAL_MATCH;
    }
    return !squares[1] && *squares == *route ? match : NO_MATCH;
}

/* Return the index of the legal move that `squares` identifies, or -1 after writing the cause to `error`. */
static int find_move(crownhead *engine, const unsigned char *squares, TextWriter *error) {
    int match_index = -1;
    int64_t first_position_key = 0;
    bool is_ambiguous = false;
    crownhead_move move;
    for (int index = 0; index < engine->move_count; index++) {
        int64_t position_key = get_move(engine, index, &move);
        int match = match_route(squares, move.squares);
        if (match == EXACT_MATCH) return index;
        if (match && match_index < 0) {
            match_index = index;
            first_position_key = position_key;
        }
        is_ambiguous |= match && position_key != first_position_key;
    }
    if (match_index >= 0 && !is_ambiguous) return match_index;
    if (!engine->move_count) return put_text(error, "it is illegal, as the game is over"), -1;
    put_text(error, is_ambiguous                    ? "it is ambiguous"
                    : MUST_JUMP && move.captured[0] ? "it is illegal, as a jump is compulsory"
                                                    : "it is illegal");
    for (int index = 0; index < engine->move_count; index++)
        get_move(engine, index, &move), put_text(error, index ? ", " : ". The legal moves are "),
            put_route(error, &move);
    return -1;
}

/* Set the kernel's position to `fen` and play the moves at `cursor`. A failure leaves that position partly updated. */
static bool read_game(crownhead *engine, const char *fen, const char *cursor, Game *game, TextWriter *error) {
    Position *start = &game->start;
    put_text(error, "invalid FEN '"), put_excerpt(error, fen, NULL), put_text(error, "': ");
    if (!read_fen(fen, start, error)) return false;
    kernel_set_position(engine->host, ADDRESS(start->squares), start->side, start->quiet_plies);
    for (game->length = 0;; game->length++) {
        error->cursor = error->start;
        engine->move_count = kernel_list_moves(engine->host);
        if (engine->move_count >= MAX_ROUTES) return put_text(error, "the position has too many moves"), false;
        while (is_space(*cursor)) cursor++;
        if (!*cursor) return true;
        const char *token = cursor;
        while (*cursor && !is_space(*cursor)) cursor++;
        unsigned char squares[ROUTE_LENGTH];
        put_text(error, "ply "), put_number(error, game->length + 1), put_text(error, ", '");
        put_excerpt(error, token, cursor), put_text(error, "': ");
        if (game->length == MAX_GAME_PLIES) return put_text(error, "the game is too long"), false;
        int index = read_route(token, cursor, squares, error) ? find_move(engine, squares, error) : -1;
        if (index < 0) return false;
        get_move(engine, index, &game->last_move);
        kernel_play_move(engine->host, index);
    }
}

int crownhead_set_position(crownhead *engine, const char *fen, const char *moves) {
    if (!engine) return 0;
    Game game = {};
    TextWriter error = WRAP_BUFFER(engine->error);
    kernel_save_position(engine->host);
    if (!read_game(engine, fen ? fen : START_FEN, moves ? moves : "", &game, &error)) {
        kernel_restore_position(engine->host);
        engine->move_count = -1;
        return 0;
    }
    kernel_clear_search(engine->host);
    engine->is_searching = false;
    engine->error[0] = 0;
    engine->game = game;
    return 1;
}

static Position get_position(crownhead *engine) {
    Position position = {};
    if (!engine) return position;
    const Game *game = &engine->game;
    int64_t side_and_counter = kernel_get_position(engine->host, ADDRESS(position.squares));
    position.side = side_and_counter & 1;
    /* As in Board.fen, the :H field is written only while the draw counter includes plies before the start position. */
    if (game->start.quiet_plies && side_and_counter / 2 > game->length) position.quiet_plies = side_and_counter / 2;
    if (game->start.move_number)
        position.move_number = game->start.move_number + (game->length + (game->start.side != FIRST_MOVER)) / 2;
    return position;
}

const char *crownhead_fen(crownhead *engine) {
    if (!engine) return NULL;
    Position position = get_position(engine);
    TextWriter text = WRAP_BUFFER(engine->text);
    put_fen(&text, &position);
    return text.start;
}

int crownhead_turn(crownhead *engine) { return get_position(engine).side; }

int crownhead_piece(crownhead *engine, int square) {
    return square >= 1 && square <= SQUARES ? get_position(engine).squares[square] & ((1 << RUN_SHIFT) - 1) : 0;
}

const crownhead_move *crownhead_legal_move(crownhead *engine, int index) {
    if (engine && engine->move_count < 0) engine->move_count = kernel_list_moves(engine->host);
    if (!engine || index < 0 || index >= engine->move_count) return NULL;
    TextWriter text = WRAP_BUFFER(engine->move_text);
    get_move(engine, index, &engine->move);
    put_route(&text, &engine->move);
    engine->move.text = text.start;
    return &engine->move;
}

const crownhead_move *crownhead_last_move(crownhead *engine) {
    if (!engine || !engine->game.length) return NULL;
    TextWriter text = WRAP_BUFFER(engine->last_move_text);
    put_route(&text, &engine->game.last_move);
    engine->game.last_move.text = text.start;
    return &engine->game.last_move;
}

const crownhead_outcome *crownhead_game_over(crownhead *engine) {
    int64_t termination = engine ? kernel_get_termination(engine->host) : 0;
    return termination ? &OUTCOME[TERMINATION_COUNT * crownhead_turn(engine) + termination - 1] : NULL;
}

/* Validate one limit, for which 0 means unset. */
static bool check_range(TextWriter *error, const char *name, double value, int64_t minimum, int64_t maximum) {
    if (value == 0 || (value >= minimum && value <= maximum)) return true;
    put_text(error, "the "), put_text(error, name), put_text(error, " must be from "), put_number(error, minimum);
    return put_text(error, " to "), put_number(error, maximum), false;
}

int crownhead_begin(crownhead *engine, const crownhead_limit *limit) {
    const int64_t max_seconds = 1'000'000'000;
    const int64_t max_nodes = 1'000'000'000'000'000'000;
    const int64_t max_count = 1'000'000;
    if (!engine) return 0;
    const crownhead_limit limits = limit ? *limit : (crownhead_limit){};
    TextWriter error = WRAP_BUFFER(engine->error);
    if (!(check_range(&error, "time", limits.seconds, 0, max_seconds) &&
          check_range(&error, "clock", limits.clock, 0, max_seconds) &&
          check_range(&error, "increment", limits.increment, 0, max_seconds) &&
          check_range(&error, "slice", limits.slice, 0, max_seconds) &&
          check_range(&error, "nodes", limits.nodes, 1, max_nodes) &&
          check_range(&error, "depth", limits.depth, 1, MAX_DEPTH) &&
          check_range(&error, "level", limits.level, 1, MAX_LEVEL) &&
          check_range(&error, "lines", limits.lines, 1, max_count) &&
          check_range(&error, "moves to go", limits.moves_to_go, 1, max_count)))
        return 0;
    /* The kernel treats a clock of 0 as unset, so an expired clock is passed as 1 ns. */
    const bool is_clock_expired = !limits.clock && (limits.increment || limits.moves_to_go);
    const double clock = is_clock_expired ? 1e-9 : limits.clock;
    /* The fields of Request in export/memory.py, in order. */
    const double request[] = {
        limits.depth,     limits.nodes,       limits.seconds,  clock,
        limits.increment, limits.moves_to_go, limits.level,    limits.lines ? limits.lines : 1,
        limits.seed,      limits.book,        limits.endgames, limits.slice,
    };
    engine->start_time = get_seconds();
    engine->is_stopped = 0;
    engine->stop_flag = limits.stop_flag;
    engine->line.seconds = 0;
    engine->is_searching = kernel_start_search(engine->host, ADDRESS(request));
    return engine->is_searching || (put_text(&error, "the position has too many moves to search"), 0);
}

int crownhead_deepen(crownhead *engine) {
    if (!engine || !engine->is_searching) return 0;
    engine->is_searching = kernel_step_search(engine->host);
    engine->line.seconds = get_seconds() - engine->start_time;
    return engine->is_searching;
}

int crownhead_search(crownhead *engine, const crownhead_limit *limit) {
    if (!crownhead_begin(engine, limit)) return 0;
    while (crownhead_deepen(engine)) {}
    return 1;
}

void crownhead_stop(crownhead *engine) {
    if (engine) engine->is_stopped = 1;
}

const crownhead_line *crownhead_best_line(crownhead *engine, int index) {
    if (!engine) return NULL;
    int64_t fields[6];
    /* One search step produces the first line, or finalizes a stopped search. */
    if (engine->is_stopped || !kernel_get_line(engine->host, 0, ADDRESS(fields))) crownhead_deepen(engine);
    int64_t length = kernel_get_line(engine->host, index, ADDRESS(fields));
    if (!length) return NULL;
    TextWriter first_move = WRAP_BUFFER(engine->move_text);
    TextWriter pv = WRAP_BUFFER(engine->text);
    for (int ply = 0; ply < length; ply++) {
        crownhead_move move;
        get_move(engine, kernel_find_pv_move(engine->host, index, ply), &move);
        put_text(&pv, ply ? " " : ""), put_route(&pv, &move);
        if (!ply) put_route(&first_move, &move);
    }
    engine->move_count = -1;
    engine->line = (crownhead_line){
        .move = first_move.start,
        .pv = pv.start,
        .seconds = engine->line.seconds,
        .depth = fields[0],
        .nodes = fields[1],
        .value = fields[2],
        .result = fields[3],
        .plies = fields[4],
        .is_draw = fields[5],
    };
    return &engine->line;
}
