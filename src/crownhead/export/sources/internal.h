/* Declarations shared by the C files. They parse and format text; the kernels implement the rules and the search. */

#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32)
#define CROWNHEAD_API __declspec(dllexport)
#elif !defined(__wasm__)
#define CROWNHEAD_API __attribute__((visibility("default")))
#endif
#include "crownhead.h"
#include "variant.h"

#define ADDRESS(pointer) ((int64_t)(uintptr_t)(pointer))

/* The kernels of export/host.py. */
typedef int64_t Callback(int64_t, int64_t, int64_t, int64_t, int64_t);
Callback kernel_evaluate, kernel_evaluate_avx2, kernel_probe_tablebase;
int64_t kernel_init_host(int64_t host, int64_t tt_bytes, int64_t evaluate, int64_t probe, int64_t clock,
                         int64_t context);
int64_t kernel_mount_tablebase(int64_t host, int64_t file, int64_t table_count, int64_t piece_count);
int64_t kernel_clear_history(int64_t host);
int64_t kernel_set_position(int64_t host, int64_t squares, int64_t side, int64_t quiet_plies);
int64_t kernel_save_position(int64_t host);
int64_t kernel_restore_position(int64_t host);
int64_t kernel_clear_search(int64_t host);
int64_t kernel_get_position(int64_t host, int64_t squares);
int64_t kernel_list_moves(int64_t host);
int64_t kernel_get_move(int64_t host, int64_t index, int64_t route);
int64_t kernel_play_move(int64_t host, int64_t index);
int64_t kernel_get_termination(int64_t host);
int64_t kernel_start_search(int64_t host, int64_t request);
int64_t kernel_step_search(int64_t host);
int64_t kernel_get_line(int64_t host, int64_t line, int64_t fields);
int64_t kernel_find_pv_move(int64_t host, int64_t line, int64_t ply);

/* The platform layer: native.c or web.c. */
void *allocate_zeroed(size_t bytes);
void free_memory(void *memory);
double get_seconds(void);
const unsigned char *get_embedded_data(void);
Callback *select_evaluation(void); /* NULL if the CPU lacks SSE 4.2 */

#ifdef __wasm__
#define EXPORT(name) __attribute__((export_name(#name))) name
#define IMPORT(name) __attribute__((import_module("host"), import_name(#name))) import_##name
int64_t get_instance_host(void); /* the Host of the instance's engine */
#endif

/* From crownhead.c. */
int64_t get_host(const crownhead *engine);

/* From notation.c. */
typedef struct {
    char *start, *cursor, *end;
} TextWriter; /* output past `end` is truncated */
#define WRAP_BUFFER(buffer) ((buffer)[0] = 0, (TextWriter){(buffer), (buffer), (buffer) + sizeof(buffer) - 1})

typedef struct {
    signed char squares[SQUARES + 1];
    int side;
    int quiet_plies, move_number; /* the :H and :F fields of a FEN, or 0 */
} Position;

typedef struct {
    const char *name;
    int row, column, crowns[2];
} Square;
extern const Square SQUARE[SQUARES + 1];

void put_text(TextWriter *text, const char *part);
void put_number(TextWriter *text, int64_t number);
void put_excerpt(TextWriter *text, const char *start, const char *end);
void put_route(TextWriter *text, const crownhead_move *move);
void put_fen(TextWriter *text, const Position *position);
bool put_error(TextWriter *error, const char *first, const char *second, const char *third); /* returns false */
int read_number(const char **cursor);
int read_square(const char **cursor, TextWriter *error);
bool read_route(const char *start, const char *end, unsigned char *squares, TextWriter *error);
bool is_space(char character);
bool is_digit(char character);

/* From fen.c. */
bool read_fen(const char *fen, Position *position, TextWriter *error);
