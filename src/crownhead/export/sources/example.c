/* Crownhead plays a game against itself. On Linux, for English checkers:

       cc example.c -L. -lcrownhead-english -Wl,-rpath,. -o example && ./example */

#include <stdio.h>
#include <string.h>

#include "crownhead.h"

int main(void) {
    static char moves[1 << 16];
    const crownhead_limit limit = {.seconds = 0.02, .book = 1, .endgames = 1};
    const crownhead_outcome *outcome;
    crownhead *engine = crownhead_new(32);
    if (!engine) {
        fprintf(stderr, "%s\n", crownhead_error(NULL));
        return 1;
    }
    while (!(outcome = crownhead_game_over(engine))) {
        crownhead_search(engine, &limit);
        const crownhead_line *best = crownhead_best_line(engine, 0);
        printf("%s (%+d, depth %d)\n", best->move, best->value, best->depth);
        strcat(strcat(moves, " "), best->move);
        crownhead_set_position(engine, NULL, moves);
    }
    puts(outcome->text);
    crownhead_free(engine);
    return 0;
}
