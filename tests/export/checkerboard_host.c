/* Plays a game between an engine and itself, making the calls that CheckerBoard makes.

   Usage: host ENGINE. It prints the engine's name and game type, each move, and why the game ended. */

#include <stdio.h>
#include <string.h>
#ifdef _WIN32
#include <windows.h>
#define OPEN(path) LoadLibraryA(path)
#define FIND(library, name) ((void *)GetProcAddress(library, name))
#else
#include <dlfcn.h>
#define OPEN(path) dlopen(path, RTLD_NOW)
#define FIND dlsym
#endif

enum { WHITE = 1, BLACK = 2, MAN = 4, KING = 8, RESET = 1, EXACT = 2, MILLISECONDS = 4, MAX_PLIES = 300 };
typedef struct {
    int x, y;
} Coordinates;
typedef struct {
    int jumps, new_piece, old_piece;
    Coordinates from, to, path[12], taken[12];
    int taken_pieces[12];
} Move;

static int board[8][8], game_type;

static int get_square_number(Coordinates coordinates) {
    if (game_type == 22) return 1 + 4 * coordinates.y + coordinates.x / 2;
    return game_type == 24 ? 1 + 4 * (7 - coordinates.y) + (7 - coordinates.x) / 2
                           : 4 * (coordinates.y + 1) - coordinates.x / 2;
}

static void write_fen_command(char *text, const char *command, int color) {
    text += sprintf(text, "%s %c", command, color == BLACK ? 'B' : 'W');
    for (int side = WHITE; side <= BLACK; side++) {
        text += sprintf(text, side == WHITE ? ":W" : ":B");
        for (int y = 0; y < 8; y++)
            for (int x = 7; x >= 0; x--)
                if (board[x][y] & side)
                    text +=
                        sprintf(text, "%s%d,", board[x][y] & KING ? "K" : "", get_square_number((Coordinates){x, y}));
        if (text[-1] == ',') *--text = 0;
    }
}

enum { MAX_MOVES = 64, MAX_JUMPS = 11 }; /* of CheckerBoard 1.79 */

/* Check that a reply to "get movelist" is well formed, and holds a move that turns the board into `expected`. */
static int contains_move(const char *reply, int expected[8][8]) {
    int move_count, length, is_listed = 0, *squares[33], next_board[8][8];
    for (int x = 0; x < 8; x++)
        for (int y = x % 2; y < 8; y += 2) squares[get_square_number((Coordinates){x, y})] = &next_board[x][y];
    if (sscanf(reply, "movelist %d,%n", &move_count, &length) != 1 || move_count > MAX_MOVES) return 0;
    for (reply += length; move_count--;) {
        int jumps, old_piece, new_piece, from, to, landing, captured, captured_piece;
        memcpy(next_board, board, sizeof board);
        if (sscanf(reply, "%d,%d,%d,%d,%d%n", &jumps, &old_piece, &new_piece, &from, &to, &length) != 5) return 0;
        if (jumps > MAX_JUMPS || *squares[from] != old_piece) return 0;
        for (reply += length; jumps--; reply += length) {
            if (sscanf(reply, ",%d,%d,%d%n", &landing, &captured, &captured_piece, &length) != 3) return 0;
            if (*squares[captured] != captured_piece) return 0;
            *squares[captured] = 0;
        }
        if (*reply++ != ';') return 0;
        *squares[from] = 0;
        *squares[to] = new_piece;
        is_listed |= !memcmp(next_board, expected, sizeof next_board);
    }
    return is_listed && !*reply;
}

int main(int count, char **arguments) {
    void *library = count > 1 ? OPEN(arguments[1]) : NULL;
    if (!library) return puts("cannot load the engine"), 1;
    int (*command)(const char *, char *) = FIND(library, "enginecommand");
    int (*getmove)(int[8][8], int, double, char *, int *, int, int, Move *) = FIND(library, "getmove");
    int (*islegal)(int[8][8], int, int, int, Move *) = FIND(library, "islegal");
    char reply[1024], status[1024], history[4096], request[256];
    command("name", reply), puts(reply);
    command("get gametype", reply), puts(reply), sscanf(reply, "%d", &game_type);
    command("set hashsize 8", reply);
    if (!command("get movelist B:W1:B", reply) || strcmp(reply, "movelist 0"))
        return puts("get movelist is not supported"), 1;
    for (int x = 0; x < 8; x++)
        for (int y = x % 2; y < 8; y += 2) board[x][y] = y < 3 ? BLACK | MAN : y > 4 ? WHITE | MAN : 0;

    int color = game_type == 21 || game_type == 23 ? BLACK : WHITE;
    write_fen_command(history, "set gamehist", color);
    for (int ply = 0; ply < MAX_PLIES; ply++, color ^= WHITE | BLACK) {
        /* Cycle through the time modes: average, exact, incremental, and one hour interrupted by play_now. */
        int time_mode = ply % 4;
        int play_now = time_mode == 3;
        int next_board[8][8];
        Move move = {0}, validated_move;
        memcpy(next_board, board, sizeof board);
        command(history, reply);
        getmove(next_board, color, play_now ? 3600 : 0.005, status, &play_now,
                (ply ? 0 : RESET) | (time_mode == 1   ? EXACT
                                     : time_mode == 2 ? MILLISECONDS
                                                      : 0),
                100 << 16 | 2, &move);
        if (!memcmp(next_board, board, sizeof board)) return puts(status), 0;
        if (!islegal(board, color, get_square_number(move.from), get_square_number(move.to), &validated_move))
            return puts("islegal denies the move"), 1;
        write_fen_command(request, "get movelist", color);
        if (!command(request, reply) || !contains_move(reply, next_board))
            return puts("get movelist lacks the move"), 1;

        printf("%d", get_square_number(move.from));
        board[move.from.x][move.from.y] = 0;
        for (int hop = 0; hop < move.jumps; hop++)
            board[move.taken[hop].x][move.taken[hop].y] = 0, printf("x%d", get_square_number(move.path[hop + 1]));
        board[move.to.x][move.to.y] = move.new_piece;
        if (!move.jumps) printf("-%d", get_square_number(move.to));
        puts("");
        if (memcmp(next_board, board, sizeof board)) return puts("the move does not give the board"), 1;
        if (move.jumps || move.old_piece & MAN) write_fen_command(history, "set gamehist", color ^ (WHITE | BLACK));
        else sprintf(history + strlen(history), " %d-%d", get_square_number(move.from), get_square_number(move.to));
    }
    return puts("stopped"), 0;
}
