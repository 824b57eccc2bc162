/* Crownhead: an engine for one draughts variant. The library is self-contained, and opens no files.

   Positions are PDN FEN, such as "B:W21-32:B1-12", and moves are written as "11-15" or "26x17x10". A function
   that fails returns 0 or NULL, changes nothing, and stores the cause for crownhead_error. A returned pointer
   is valid until the next call on the same engine. One thread at a time may use an engine, but any thread may
   call crownhead_stop. */

#ifndef CROWNHEAD_H
#define CROWNHEAD_H

#ifndef CROWNHEAD_API
#define CROWNHEAD_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct crownhead crownhead;

enum { CROWNHEAD_BLACK, CROWNHEAD_WHITE };
enum { CROWNHEAD_BLACK_PIECE = 1, CROWNHEAD_WHITE_PIECE = 2, CROWNHEAD_KING = 4 }; /* bit flags */

/* A search ends at the first limit that it reaches. A field of 0 is unset. With an increment or
   moves_to_go, a clock of 0 has expired, and the engine moves at once.

   An iteration that a time slice interrupts is restarted. To guarantee progress, a slice lasts at least 1 ms,
   plus 0.01 ms for each restart of that iteration. */
typedef struct {
    double seconds;
    double nodes;
    double clock;     /* seconds left for the game, or for moves_to_go moves */
    double increment; /* seconds added to the clock after each move */
    double level;     /* from 1 to 10. Without another limit, the level's default applies */
    double slice;     /* the maximum duration of one crownhead_deepen call, in seconds */
    int depth;
    int moves_to_go;
    int lines;                     /* the number of best lines (multi-PV); 0 means 1 */
    int book;                      /* nonzero: use the opening book, with a time limit or at levels 8 to 10 */
    int endgames;                  /* nonzero: probe the endgame tablebases */
    unsigned seed;                 /* seeds the random choices of the level and the book */
    const volatile int *stop_flag; /* if not NULL, the search stops when the value becomes nonzero */
} crownhead_limit;

/* One line of a search. Scores are for the side to move. */
typedef struct {
    const char *move;
    const char *pv; /* the principal variation, starting with move and separated by spaces */
    double nodes;
    double seconds;
    int depth;
    int value;  /* in hundredths of a man, if result is 0 */
    int result; /* 1 for a proven win, and -1 for a proven loss */
    int plies;  /* the distance to that win or loss, or 0 if it is unknown */
    int is_draw; /* 1 for a draw that the tablebases prove; value and result are then 0 */
} crownhead_line;

typedef struct {
    const char *text;
    unsigned char squares[24];  /* from the origin to the destination, terminated by 0 */
    unsigned char captured[24]; /* in capture order, terminated by 0 */
} crownhead_move;

typedef struct {
    const char *termination; /* such as "REPETITION" */
    const char *text;        /* such as "Draw by threefold repetition" */
    const char *result;      /* "1-0" if the side that moves first has won, "0-1" or "1/2-1/2" */
    int winner;              /* CROWNHEAD_BLACK, CROWNHEAD_WHITE, or -1 for a draw */
} crownhead_outcome;

/* Return the variant of this library, such as "english", and the version of Crownhead. */
CROWNHEAD_API const char *crownhead_game(void);
CROWNHEAD_API const char *crownhead_version(void);

/* Create an engine at the initial position, with a transposition table of hash_mb megabytes (32 is enough). */
CROWNHEAD_API crownhead *crownhead_new(int hash_mb);
CROWNHEAD_API void crownhead_free(crownhead *engine);
/* Return the cause of the last failure. Pass NULL for a failure of crownhead_new. */
CROWNHEAD_API const char *crownhead_error(const crownhead *engine);
/* Clear the transposition table and the move-ordering history. */
CROWNHEAD_API void crownhead_new_game(crownhead *engine);

/* Set the position to fen (NULL for the initial position), then play the space-separated moves. Pass the whole
   game, since the draw rules need it. On success, this ends any search and discards its lines. */
CROWNHEAD_API int crownhead_set_position(crownhead *engine, const char *fen, const char *moves);
CROWNHEAD_API const char *crownhead_fen(crownhead *engine);
CROWNHEAD_API int crownhead_turn(crownhead *engine);
/* Return the bit flags of the piece on square, or 0 if it is empty. */
CROWNHEAD_API int crownhead_piece(crownhead *engine, int square);
/* Return the legal move at the zero-based index, or NULL if index is out of range. */
CROWNHEAD_API const crownhead_move *crownhead_legal_move(crownhead *engine, int index);
/* Return the last move that crownhead_set_position played, or NULL. */
CROWNHEAD_API const crownhead_move *crownhead_last_move(crownhead *engine);
/* Return the outcome of the game, or NULL if it is not over. */
CROWNHEAD_API const crownhead_outcome *crownhead_game_over(crownhead *engine);

/* Search until limit is reached. Without a limit, search until stopped or until the result is proven. */
CROWNHEAD_API int crownhead_search(crownhead *engine, const crownhead_limit *limit);
/* Search incrementally: call crownhead_begin, then crownhead_deepen until it returns 0. */
CROWNHEAD_API int crownhead_begin(crownhead *engine, const crownhead_limit *limit);
CROWNHEAD_API int crownhead_deepen(crownhead *engine);
/* Stop the current search. It still produces a move, even if crownhead_deepen was never called. */
CROWNHEAD_API void crownhead_stop(crownhead *engine);
/* Return the line at index, where 0 is the best so far, or NULL if there is none (as with no legal move). */
CROWNHEAD_API const crownhead_line *crownhead_best_line(crownhead *engine, int index);

#ifdef __cplusplus
}
#endif
#endif
