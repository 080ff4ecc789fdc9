// Option tables and history. What they refuse ends the process, so tests/cli/every_tool.bats has that.
#include "unit.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "cli/shared_options.h"
#include "job/history.h"

static struct {
    bool flag;
    int count, method;
    double focus;
    NumberList size;
    const char *output;
    TextList layers;
} values;

static const Option table[] = {
    {"flag", .flag = &values.flag},
    {"count", .initial = "3", .integer = &values.count, .minimum = -5, .maximum = 5},
    {"method", .choice = &values.method, .choices = (const char *const[]){"fast", "best", NULL}},
    {"focus", .number = &values.focus, .maximum = INFINITY},
    {"size", .numbers = &values.size, .count = 2},
    {"output", .text = &values.output, .letter = 'o'},
    {"layer", .texts = &values.layers},
    {0}};
static const Option *const tables[] = {table, NULL};

static void absent_options_take_their_defaults(void **state) {
    (void)state;
    char *words[] = {"tool"};
    Arguments arguments = options_parse(tables, COUNT_OF(words), words);
    assert_int_equal(values.count, 3);
    assert_int_equal(values.method, -1);
    assert_true(isnan(values.focus));
    assert_false(option_was_given(&arguments, "count"));
    arguments_free(&arguments);
}

static void every_kind_of_value_is_parsed_among_operands(void **state) {
    (void)state;
    char *words[] = {"tool", "--layer=a", "in.exr", "--count", "-5",        "--meth",
                     "BEST", "--focus",   "inf",    "--size",  "1920x1080", "-o",
                     "-",    "--layer",   "b",      "--flag",  "--",        "--odd.exr"};
    Arguments arguments = options_parse(tables, COUNT_OF(words), words);
    assert_true(values.flag && values.count == -5 && values.method == 1 && isinf(values.focus));
    assert_true(values.size.count == 2 && values.size.values[0] == 1920 && values.size.values[1] == 1080);
    assert_string_equal(values.output, "-");
    assert_int_equal(values.layers.count, 2);
    assert_string_equal(values.layers.items[1], "b");
    assert_int_equal(arguments.operand_count, 2);
    assert_string_equal(arguments.operands[1], "--odd.exr");
    // In the table's order, so that history does not depend on the order typed.
    assert_int_equal(arguments.given_count, 8);
    assert_string_equal(arguments.given[0].option->name, "flag");
    arguments_free(&arguments);
}

static void memory_sizes_take_units(void **state) {
    (void)state;
    assert_int_equal(parse_memory_size("512M"), 512 << 20);
    assert_int_equal(parse_memory_size("1.5 GiB"), 3 << 29);
    assert_int_equal(parse_memory_size("100kb"), 100 << 10);
    assert_int_equal(parse_memory_size("1000000"), 1000000);
}

static void a_name_cannot_forge_a_line_of_history(void **state) {
    (void)state;
    Frame *frame = frame_new("test");
    frame_drop_pixels(frame);
    char *line = string_copy("coc --keys");
    history_add_word(&line, "it's\ntonemap");
    history_append(frame, line);
    history_append(frame, "svgf");
    assert_string_equal(history_of(frame), "coc --keys 'it'\\''s'$'\\x0a''tonemap'\nsvgf");
    assert_true(frame_has_had(frame, STEP_DENOISE));
    assert_false(frame_has_had(frame, STEP_TONE_MAP));
    memory_free(line);
    frame_free(frame);
}

RUN_UNIT_TESTS(cmocka_unit_test(absent_options_take_their_defaults),
               cmocka_unit_test(every_kind_of_value_is_parsed_among_operands),
               cmocka_unit_test(memory_sizes_take_units),
               cmocka_unit_test(a_name_cannot_forge_a_line_of_history))
