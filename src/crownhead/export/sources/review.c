/* The WebAssembly exports for the site's review, which are the kernels of export/review_kernels.py. */

#include "internal.h"

static double *workspace;

/* WebAssembly has no transcendental functions, so the kernels call those of JavaScript. */
double IMPORT(tanh)(double);
double IMPORT(asinh)(double);
double IMPORT(pow)(double, double);
double tanh(double value) { return import_tanh(value); }
double asinh(double value) { return import_asinh(value); }
double pow(double base, double exponent) { return import_pow(base, exponent); }
double exp2(double exponent) { return import_pow(2, exponent); }

Callback kernel_evaluate_distance;
int64_t kernel_get_workspace_size(void);
int64_t kernel_init_workspace(int64_t workspace, int64_t host, int64_t evaluate, int64_t evaluate_distance);

/* Return the address of the kernels' operands, or NULL if memory is insufficient. */
double *EXPORT(create_review_workspace)(void) {
    workspace = allocate_zeroed(kernel_get_workspace_size());
    if (workspace)
        kernel_init_workspace(ADDRESS(workspace), get_instance_host(), ADDRESS(kernel_evaluate),
                              ADDRESS(kernel_evaluate_distance));
    return workspace;
}

#define EXPORT_KERNEL(name)         \
    int64_t kernel_##name(int64_t); \
    void EXPORT(name)(void) { kernel_##name(ADDRESS(workspace)); }

EXPORT_KERNEL(describe_position)
EXPORT_KERNEL(set_root_plan)
EXPORT_KERNEL(reset_draw_search)
EXPORT_KERNEL(add_repeated_position)
EXPORT_KERNEL(check_pv_in_time)
EXPORT_KERNEL(run_draw_search)
EXPORT_KERNEL(evaluate_score)
EXPORT_KERNEL(is_key_better)
EXPORT_KERNEL(compute_cost)
EXPORT_KERNEL(is_piece_loss_penalized)
EXPORT_KERNEL(classify_move)
EXPORT_KERNEL(compute_claim_error)
EXPORT_KERNEL(classify_retry)
