/* The platform layer and the exports of the WebAssembly module, for crownhead.mjs. An instance holds one engine. */

#include "internal.h"

enum { PAGE_BYTES = 65536 };

static crownhead *engine;
static unsigned char *data;
static char input[1 << 20], output[1 << 21];

double IMPORT(now)(void); /* in milliseconds */
double get_seconds(void) { return import_now() / 1000; }
int64_t get_instance_host(void) { return get_host(engine); }
const unsigned char *get_embedded_data(void) { return data; }
Callback *select_evaluation(void) { return kernel_evaluate; }
void free_memory(void *) {}

void *allocate_zeroed(size_t bytes) {
    size_t page = __builtin_wasm_memory_grow(0, bytes / PAGE_BYTES + 1);
    return page == (size_t)-1 ? NULL : (void *)(page * PAGE_BYTES);
}

const char *EXPORT(get_metadata)(void) { return METADATA; }
const char *EXPORT(get_error)(void) { return crownhead_error(engine); }
char *EXPORT(get_input_buffer)(void) { return input; }
int EXPORT(get_input_size)(void) { return sizeof input; }
int EXPORT(get_data_size)(void) { return DATA_BYTES; }
void *EXPORT(allocate_data)(void) { return data = allocate_zeroed(DATA_BYTES); }
int EXPORT(create_engine)(int hash_mb) { return (engine = crownhead_new(hash_mb)) != NULL; }
void EXPORT(new_game)(void) { crownhead_new_game(engine); }
int EXPORT(set_position)(const char *fen, const char *moves) { return crownhead_set_position(engine, fen, moves); }
int EXPORT(deepen_search)(void) { return crownhead_deepen(engine); }
void EXPORT(stop_search)(void) { crownhead_stop(engine); }

int EXPORT(begin_search)(double seconds, double nodes, double clock, double increment, double level, double slice,
                         int depth, int moves_to_go, int lines, int book, int endgames, unsigned seed) {
    return crownhead_begin(engine, &(crownhead_limit){seconds, nodes, clock, increment, level, slice, depth,
                                                      moves_to_go, lines, book, endgames, seed, NULL});
}

/* Append `prefix` and a JSON string. `text` never comes from the user, so it needs no escaping. */
static void put_field(TextWriter *json, const char *prefix, const char *text) {
    put_text(json, prefix), put_text(json, "\""), put_text(json, text), put_text(json, "\"");
}

static void put_squares(TextWriter *json, const char *prefix, const unsigned char *squares) {
    put_text(json, prefix), put_text(json, "[");
    for (int index = 0; squares[index]; index++) put_text(json, index ? "," : ""), put_number(json, squares[index]);
    put_text(json, "]");
}

static void put_move(TextWriter *json, const crownhead_move *move) {
    if (!move) return put_text(json, "null");
    put_field(json, "{\"move\":", move->text);
    put_squares(json, ",\"squares\":", move->squares), put_squares(json, ",\"captured\":", move->captured);
    put_text(json, "}");
}

const char *EXPORT(get_position)(void) {
    static const char *const SIDES[] = {"black", "white"}, *const PIECES[] = {"", "b", "w", "", "", "B", "W"};
    TextWriter json = WRAP_BUFFER(output);
    put_field(&json, "{\"fen\":", crownhead_fen(engine)), put_field(&json, ",\"turn\":", SIDES[crownhead_turn(engine)]);
    put_text(&json, ",\"pieces\":{");
    for (int square = 1, count = 0; square <= SQUARES; square++)
        if (crownhead_piece(engine, square))
            put_text(&json, count++ ? ",\"" : "\""), put_number(&json, square),
                put_field(&json, "\":", PIECES[crownhead_piece(engine, square)]);
    put_text(&json, "},\"legalMoves\":[");
    const crownhead_move *move;
    for (int index = 0; (move = crownhead_legal_move(engine, index)); index++)
        put_text(&json, index ? "," : ""), put_move(&json, move);
    put_text(&json, "],\"lastMove\":"), put_move(&json, crownhead_last_move(engine));
    const crownhead_outcome *outcome = crownhead_game_over(engine);
    if (!outcome) return put_text(&json, ",\"outcome\":null}"), output;
    put_field(&json, ",\"outcome\":{\"termination\":", outcome->termination);
    put_field(&json, ",\"text\":", outcome->text), put_field(&json, ",\"result\":", outcome->result);
    if (outcome->winner < 0) put_text(&json, ",\"winner\":null");
    else put_field(&json, ",\"winner\":", SIDES[outcome->winner]);
    return put_text(&json, "}}"), output;
}

/* Return a JSON array with a row for each line: PV, depth, nodes, value, result, plies and draw flag. */
const char *EXPORT(get_lines)(void) {
    TextWriter json = WRAP_BUFFER(output);
    const crownhead_line *line;
    put_text(&json, "[");
    for (int index = 0; (line = crownhead_best_line(engine, index)); index++) {
        const int64_t fields[] = {line->depth, line->nodes, line->value, line->result, line->plies, line->is_draw};
        put_field(&json, index ? ",[" : "[", line->pv);
        for (size_t field = 0; field < sizeof fields / sizeof *fields; field++)
            put_text(&json, ","), put_number(&json, fields[field]);
        put_text(&json, "]");
    }
    return put_text(&json, "]"), output;
}
